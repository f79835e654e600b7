"""What some inputs hold, from one Spark job that sends no text to Python.

It accounts for the rows, and finds each domain's size, groups and days. A job that then reads the
text knows beforehand what to count by, and how much to sample.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.accounting import account_for_all
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.first_rows import mixed_rows
from sdams_spark.reviews.groups import BLANK, EVERYONE, OTHERS, Groups
from sdams_spark.reviews.readings import Reading, paths_in
from sdams_spark.reviews.rows import FLAGS, is_cut, reason_and_flags, written_rows
from sdams_spark.reviews.table import is_not_blank, trimmed
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.store.manifest import InputCounts
from sdams_spark.tables.dates import DAYS, choose_order, days_of

_MAX_VALUE_CHARS, _MAX_TALLIES = 200, 500_000
_SPELLINGS_PER_GROUP = 5
_ROW_BITS = 33
"""In `monotonically_increasing_id`, the bits below a partition's number."""
_TALLIED_BY = {
    "label_value": ["reading", "label_value", "reason"],
    "name": ["domain", "name"],
    "date": ["reading", "domain", "date"],
    "part": ["reading", "file", "part"],
}
"""The columns of each kind of tally, under the one that no other kind has."""


@dataclass
class DomainSurvey:
    reviews: int = 0
    text_bytes: int = 0
    rated: int = 0
    """The reviews with something in the rating or label column, if one is read."""
    days: Counter[date] = field(default_factory=Counter)
    groups: Groups = field(default_factory=Groups)


@dataclass(frozen=True)
class Survey:
    readings: Sequence[Reading]
    inputs: list[InputCounts]
    classes: list[dict[str, str]]
    """For each reading, the class of each `label_value`."""
    domains: dict[str, DomainSurvey]
    reviews: DataFrame
    """The usable rows, not yet read: reading, file, position, domain, text (as it was written),
    label_value, group and day."""
    _offsets: dict[tuple[int, str, int], int]

    def row_number(self, reading: int, file: str, position: int) -> int | None:
        """A review's place among the records of its file, from 1."""
        offset = self._offsets.get((reading, file, position >> _ROW_BITS))
        return None if offset is None else position + offset


def survey(
    readings: Sequence[Reading],
    by: str | None,
    date_column: str | None,
    max_groups: int,
    max_domains: int,
) -> Survey:
    """`by` and `date_column` name the columns of the groups and the days, if any are wanted."""
    for each in readings:
        if mixture := mixed_rows(each.table, each.columns, each.source, by):
            raise InputError(f"'{each.source.path}' {mixture}")
    rows = partial(_rows, readings, by, date_column)
    days = on_texts(days_of, DAYS, F.col("date"), once=True) if date_column else F.lit("")
    with explained_read_failures(paths_in(readings)):
        counted = rows(lambda each: each.untranslated)  # It costs half as much.
        tallies = _tallies(counted, days, _SPELLINGS_PER_GROUP * max_groups, max_domains)
    inputs, classes = account_for_all(readings, tallies["label_value"])

    fields = _day_fields(readings, tallies["date"], date_column) if date_column else {}
    domains = _domains(tallies, fields, max_groups if by else 0)
    day = F.lit(None).cast("date")
    for number, name in fields.items():
        day = F.when(F.col("reading") == number, F.col("days")[name]).otherwise(day)
    usable = rows(lambda each: each.text).where(F.col("reason").isNull()).withColumn("days", days)
    grouped = _with_groups(usable, domains) if by else usable.withColumn("group", F.lit(EVERYONE))
    kept = ("reading", "file", "position", "domain", "text", "label_value", "group")
    reviews = grouped.select(*kept, day.alias("day"))
    return Survey(readings, inputs, classes, domains, reviews, _offsets(tallies["part"]))


def _rows(
    readings: Sequence[Reading],
    by: str | None,
    date_column: str | None,
    text_of: Callable[[Reading], Column],
) -> DataFrame:
    def written(reading: Reading, name: str | None, flag: str) -> Column:
        value = F.lit(None) if name is None else reading.column(name, flag)
        return trimmed(F.substring(value.cast("string"), 1, _MAX_VALUE_CHARS))

    def columns(_: int, reading: Reading) -> dict[str, Column]:
        return {
            "file": F.coalesce("file", F.lit("")),
            "text": F.coalesce(text_of(reading), F.lit("")),
            "position": F.monotonically_increasing_id(),
            "name": F.coalesce(written(reading, by, "--by"), F.lit(BLANK)),
            "date": written(reading, date_column, "--date-column"),
        }

    text = F.col("text")
    judged = reason_and_flags(text, ~is_not_blank(text)) | {"is_cut": is_cut(text)}
    return written_rows(readings, columns).withColumns(judged)


def _tallies(
    rows: DataFrame, days: Column, max_spellings: int, max_domains: int
) -> dict[str, list[Row]]:
    """The rows' sums for each kind in `_TALLIED_BY`. Dates that name the same `days` are one."""
    is_usable = F.col("reason").isNull()
    is_rated = ~F.col("label_value").rlike(r"(?i)^\s*(n/?a|nan|null|none)?\s*$")
    terms = {
        "rows": F.lit(1),
        "reviews": is_usable,
        "rated": is_usable & is_rated,
        "text_bytes": F.when(is_usable, F.octet_length("text")),
    } | {flag: F.col(flag) for flag in FLAGS}
    numbers = {name: F.coalesce(term.cast("long"), F.lit(0)) for name, term in terms.items()}
    rows = rows.withColumns(numbers | {"part": F.shiftright("position", _ROW_BITS)})
    sums = [*(F.sum(name).alias(name) for name in terms), F.min("position").alias("position")]

    # Dates are parsed after counting, so that Python sees only the distinct values.
    keys = dict.fromkeys(name for names in _TALLIED_BY.values() for name in names)
    kind = F.coalesce(*(F.when(F.grouping(name) == 0, name) for name in _TALLIED_BY))
    tallies = rows.groupingSets(list(_TALLIED_BY.values()), *keys).agg(kind.alias("kind"), *sums)
    # One shuffle serves both the sums by day and the ranking of each domain's names.
    shared = ["kind", "domain", "days"]
    others = (key for key in keys if key not in ("domain", "date"))
    by_day = tallies.withColumn("days", days).repartition(*shared).groupBy(*shared, *others)
    example = F.min(F.when(F.col("reviews") > 0, F.col("date"))).alias("example")
    dated = F.sum(F.when(F.col("date").isNotNull(), F.col("reviews"))).alias("dated")
    tallies = by_day.agg(*sums, dated, example)
    rank = F.row_number().over(Window.partitionBy(shared).orderBy(F.desc("reviews"), "name"))
    is_wanted = (F.col("kind") != "name") | (F.col("rank") <= max_spellings)
    found = tallies.withColumn("rank", rank).where(is_wanted).take(_MAX_TALLIES + 1)
    if len({tally.domain for tally in found if tally.domain and tally.reviews}) > max_domains:
        raise InputError(
            f"The inputs have more than {max_domains} domains. Check --domain-column, "
            "or raise limits.max_domains."
        )
    if len(found) > _MAX_TALLIES:
        raise InputError(
            f"The inputs have more than {_MAX_TALLIES:,} different ratings, groups, days and files "
            "in all. Check the columns that you named, or give fewer files at a time."
        )
    return {name: [tally for tally in found if tally.kind == name] for name in _TALLIED_BY}


def _day_fields(readings: Sequence[Reading], tallies: list[Row], column: str) -> dict[int, str]:
    """For each reading, the field of `days` to use. Each input has its own way of writing dates."""
    fields: dict[int, str] = {}
    for source in dict.fromkeys(reading.source for reading in readings):
        numbers = [number for number, each in enumerate(readings) if each.source == source]
        dates = Counter[str]()
        for tally in (each for each in tallies if each.reading in numbers and each.dated):
            dates[tally.example] += tally.dated
        where = f"The column {column!r} of '{source.path}'"
        fields |= dict.fromkeys(numbers, choose_order(dates, where, source.date_order))
    return fields


def _domains(
    tallies: dict[str, list[Row]], fields: dict[int, str], max_groups: int
) -> dict[str, DomainSurvey]:
    domains = defaultdict[str, DomainSurvey](DomainSurvey)
    for tally in (each for each in tallies["date"] if each.reviews):
        own = domains[tally.domain]
        own.reviews += tally.reviews
        own.rated += tally.rated
        own.text_bytes += tally.text_bytes
        if fields and (day := tally.days[fields[tally.reading]]):
            own.days[day] += tally.reviews
    if not domains:
        raise InputError("The inputs hold no review with any text. Check --text-column.")
    spellings = defaultdict[str, dict[str, int]](dict)
    for tally in (each for each in tallies["name"] if each.reviews):
        spellings[tally.domain][tally.name] = tally.reviews
    for name, own in domains.items() if max_groups else ():
        own.groups = Groups.of(spellings[name], own.reviews, max_groups)
    return dict(sorted(domains.items()))


def _with_groups(rows: DataFrame, domains: dict[str, DomainSurvey]) -> DataFrame:
    names = [
        {"domain": domain, "name": name, "group": group}
        for domain, own in domains.items()
        for name, group in own.groups.names.items()
    ]
    known = F.broadcast(rows.sparkSession.createDataFrame(pa.Table.from_pylist(names)))
    return rows.join(known, ["domain", "name"], "left").fillna(OTHERS, ["group"])


def _offsets(parts: list[Row]) -> dict[tuple[int, str, int], int]:
    """What turns a position in each part of a file into a row's number."""
    before, offsets = Counter[tuple[int, str]](), {}
    for part in sorted(parts, key=lambda part: part.position):
        file = part.reading, part.file
        offsets[*file, part.part] = before[file] + 1 - part.position
        before[file] += part.rows
    return offsets
