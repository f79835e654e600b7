"""The report's template environment."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(**values: Any) -> str:
    """Every value is escaped."""
    environment = Environment(
        loader=PackageLoader("sdams_spark.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,.0f}".format,
        "signed": "{:+.2f}".format,
        "percent": _percent,
        "counted": lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
    }
    return environment.get_template("page.html").render(values)


def _percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"
