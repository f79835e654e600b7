"""Rewrites a `--where` condition, which names the user's columns, as SQL on a table's fields."""

import re
from collections.abc import Sequence

from pyspark.sql import types as T

from sdams_spark.reviews.table import Field
from sdams_spark.tables.headers import plain_name

_QUOTED = r"`(?:[^`]|``)+`"
_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\bas\s+\w+|\d[\w.]*(?:\s+(?:day|month|year)\b)?"""
    r"|\b(?:and|or|not|in|is|null|true|false|i?like|rlike|between|case|when|then|else|end)\b(?!\.)"
    rf"""|(?<!\.)(?P<name>(?:{_QUOTED}|\w++)(?:\.(?:{_QUOTED}|\w++))*+)(?!\s*['"(])""",
    re.IGNORECASE,
)
"""Only the last kind can name a column: it is no literal, type, unit, keyword or function."""
_WITH_A_NUMBER = re.compile(r"(?i)\s*(?:[<>=!]+|(?:not\s+)?(?:between|in\s*\())\s*-?\.?\d")
_AFTER_A_NUMBER = re.compile(r"(?<![\w'])\d[\d.]*\s*[<>=!]+\s*$")
_WITH_A_WORD = re.compile(r"""(?i)\s*(?:[=!]=?|<>|(?:not\s+)?in\s*\()\s*['"]\S""")
_WITH_A_DATE = re.compile(r"""(?i)\s*(?:[<>]=?|(?:not\s+)?between)\s*['"]\d{4}-\d\d""")


def fields_in(condition: str, fields: Sequence[Field]) -> list[Field]:
    """Those that the condition names."""
    names = (token["name"] for token in _TOKEN.finditer(condition) if token["name"])
    return list(dict.fromkeys(filter(None, (_named(name, fields) for name in names))))


def as_sql(condition: str, fields: Sequence[Field]) -> str:
    """The condition with each field's SQL for its name. Text is cast to suit its comparison."""

    def rewritten(token: re.Match[str]) -> str:
        if not token["name"] or not (field := _named(token["name"], fields)):
            return token[0]
        sql, before, after = field.sql, condition[: token.start()], condition[token.end() :]
        if not isinstance(field.kind, T.StringType):
            return sql
        # A cast that fails stops the job, rather than compare "4,5" or "01/02/2026" as text.
        if _WITH_A_NUMBER.match(after) or _AFTER_A_NUMBER.search(before):
            return f"IF({sql} RLIKE '[0-9]', CAST({sql} AS DECIMAL(38, 10)), NULL)"
        if _WITH_A_DATE.match(after):
            as_date = f"CAST(CAST({sql} AS DATE) AS STRING)"
            return f"IF({sql} RLIKE '^([0-9]{{4}}-|[^0-9]*$)', {sql}, {as_date})"
        return f"trim({sql})" if _WITH_A_WORD.match(after) else sql

    return _TOKEN.sub(rewritten, condition)


def _named(written: str, fields: Sequence[Field]) -> Field | None:
    """The first of that name. As in every flag, case and punctuation count only to break a tie."""
    name = re.sub("`(`?)", r"\1", written)
    alike = [field for field in fields if plain_name(field.name) == plain_name(name)]
    return next((field for field in alike if field.name == name), alike[0] if alike else None)
