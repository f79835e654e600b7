"""Reads a column of dates on Spark. Day or month first is decided once, for the whole column."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.reviews.dates import Candidates, candidates
from sdams_spark.settings.inputs import DateOrder
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.tables.labels import are_few

_BOTH = pa.struct(dict.fromkeys(Candidates._fields, pa.date32()))
_CLOCK_AFTER_DATE = r"^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4})[T ]\d\d?:\d\d[\d:.]*(Z|[+-][\d:]+)?$"


class Written(NamedTuple):
    """The rows whose dates read alike, with one of those dates as it was written."""

    day_first: date | None
    month_first: date | None
    rows: int
    example: str


def both_days(written: Column) -> Column:
    """A struct of `day_first` and `month_first`: the day that the text names in each order."""
    return on_texts(_both_days, _BOTH, written)


def _both_days(written: pa.Array) -> pa.Array:
    # Without their clock times, a batch has few different values to parse.
    values = pc.replace_substring_regex(written.fill_null(""), _CLOCK_AFTER_DATE, r"\1")
    values = values.dictionary_encode()
    days = [candidates(value)._asdict() for value in values.dictionary.to_pylist()]
    return pa.array(days, _BOTH).take(values.indices)


def choose_order(dates: Iterable[Written], where: str, order: DateOrder | None) -> str:
    """The field of `both_days` to use, from the dates that are not blank. `where` names them."""
    rows, examples = Counter[str](), dict[str, str]()
    for each in sorted(dates, key=lambda each: each.example):
        rows[kind := _kind(each)] += each.rows
        examples.setdefault(kind, repr(each.example))
    if rows["unreadable"] == rows.total():
        found = f"values such as {examples['unreadable']}" if examples else "only blanks"
        raise InputError(f"{where} has no dates, but {found}. Choose another with --date-column.")
    chosen = order.replace("-", "_") if order else _decide(rows, examples, where)
    other = "month_first" if chosen == "day_first" else "day_first"
    if unreadable := rows["unreadable"] + rows[other]:
        example = examples.get(other) or examples["unreadable"]
        log.warning("%s has %s unreadable dates, such as %s", where, f"{unreadable:,}", example)
    return chosen


def _kind(written: Written) -> str:
    if written.day_first and written.month_first:
        return "certain" if written.day_first == written.month_first else "either"
    return (
        "day_first" if written.day_first else "month_first" if written.month_first else "unreadable"
    )


def _decide(rows: Counter[str], examples: dict[str, str], where: str) -> str:
    fewer, more = sorted((rows["day_first"], rows["month_first"]))
    cure = "Give --date-order day-first or --date-order month-first"
    if not are_few(fewer, fewer + more, 0.01):
        raise InputError(
            f"{where} has the day first in {examples['day_first']}, and the month first in "
            f"{examples['month_first']}. {cure} to leave the others undated, or export it again."
        )
    if rows["either"] and not more:
        raise InputError(
            f"{where} could have the day or the month first, as in {examples['either']}. {cure}."
        )
    return "day_first" if rows["day_first"] >= rows["month_first"] else "month_first"
