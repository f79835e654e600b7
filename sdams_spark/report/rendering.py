"""The one template environment behind both pages."""

from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, PrefixLoader, StrictUndefined

_NOTHING = "\u2013"


def render(template: str, **values: Any) -> str:
    """`template` is such as "report/page.html". Every value is escaped."""
    packages = ("report", template.partition("/")[0])
    loaders = {name: PackageLoader(f"sdams_spark.{name}") for name in packages}
    environment = Environment(
        loader=PrefixLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "percent": _percent, "signed": "{:+.2f}".format}
    environment.filters["counted"] = lambda n, noun: f"{_number(n)} {noun}{'s' * (int(n) != 1)}"
    environment.tests["missing"] = pd.isna
    return environment.get_template(template).render(values)


def _number(count: float) -> str:
    return _NOTHING if pd.isna(count) else f"{count:,.0f}"


def _percent(share: float | None, digits: int = 0) -> str:
    return _NOTHING if pd.isna(share) else f"{share:.{digits}%}"
