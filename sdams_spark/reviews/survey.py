"""What some inputs hold, from one Spark job that sends no text to Python.

It accounts for the rows, and finds each domain's size, groups and days. A job that then reads the
text knows beforehand what to count by, and how much to sample.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import reduce

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.accounting import account_for_all
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.first_rows import mixed_rows
from sdams_spark.reviews.groups import BLANK, EVERYONE, OTHERS, Groups
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.rows import FLAGS, is_cut, is_undecodable
from sdams_spark.reviews.summary import log_reading
from sdams_spark.reviews.table import NO_DOMAIN, NO_TEXT, is_not_blank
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
    "days": ["reading", "domain", "days"],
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
    for each in readings:
        if mixture := mixed_rows(each.table, each.columns, each.source, by):
            raise InputError(f"'{each.source.path}' {mixture}")
    rows = reduce(
        DataFrame.union,
        (_rows(reading, number, by, date_column) for number, reading in enumerate(readings)),
    )
    with explained_read_failures(", ".join(dict.fromkeys(each.source.path for each in readings))):
        tallies = _tallies(rows, _SPELLINGS_PER_GROUP * max_groups, max_domains)
        inputs, classes = account_for_all(readings, tallies["label_value"])
    for counts in inputs:
        if counts.rows:
            log_reading(counts)

    fields = _day_fields(readings, tallies["days"], date_column) if date_column else {}
    domains = _domains(tallies, fields, max_groups if by else 0)
    day = F.lit(None).cast("date")
    for number, name in fields.items():
        day = F.when(F.col("reading") == number, F.col("days")[name]).otherwise(day)
    usable = rows.where(F.col("reason").isNull())
    grouped = _with_groups(usable, domains) if by else usable.withColumn("group", F.lit(EVERYONE))
    kept = ("reading", "file", "position", "domain", "text", "label_value", "group")
    reviews = grouped.select(*kept, day.alias("day"))
    return Survey(readings, inputs, classes, domains, reviews, _offsets(tallies["part"]))


def _rows(reading: Reading, number: int, by: str | None, date_column: str | None) -> DataFrame:
    def written(name: str | None, flag: str) -> Column:
        if name is None:
            return F.lit("")
        value = F.substring(reading.column(name, flag).cast("string"), 1, _MAX_VALUE_CHARS)
        return F.coalesce(
            F.regexp_replace(F.make_valid_utf8(value), r"(?U)^\s+|\s+$", ""), F.lit("")
        )

    rows = reading.table.rows.select(
        F.lit(number).alias("reading"),
        F.coalesce("file", F.lit("")).alias("file"),
        F.monotonically_increasing_id().alias("position"),
        reading.domain.alias("domain"),
        F.coalesce(reading.text, F.lit("")).alias("text"),
        reading.label_value.alias("label_value"),
        F.coalesce(F.nullif(written(by, "--by"), F.lit("")), F.lit(BLANK)).alias("name"),
        written(date_column, "--date-column").alias("date"),
        reading.is_rated.alias("is_rated"),
        "problem",
    )
    text = F.col("text")
    reason = F.when(~is_not_blank(text), NO_TEXT).when(F.col("domain").isNull(), NO_DOMAIN)
    days = on_texts(days_of, DAYS, F.col("date"), once=True) if date_column else F.lit("")
    return rows.withColumns(
        {
            "reason": F.coalesce("problem", reason),
            "days": days,
            "is_cut": is_cut(text),
            "is_undecodable": is_undecodable(text),
        }
    )


def _tallies(rows: DataFrame, max_spellings: int, max_domains: int) -> dict[str, list[Row]]:
    is_usable = F.col("reason").isNull()
    rows = rows.withColumns(
        {
            "part": F.shiftright("position", _ROW_BITS),
            "is_rating_alone": F.col("is_rated") & (F.col("reason") == NO_TEXT),
            "is_usable": is_usable,
            "has_value": is_usable
            & ~F.col("label_value").rlike(r"(?i)^\s*(n/?a|nan|null|none)?\s*$"),
            "bytes": F.when(is_usable, F.octet_length("text")).otherwise(0),
            "date": F.when(is_usable, F.nullif("date", F.lit(""))),
        }
    )
    columns = dict.fromkeys(name for names in _TALLIED_BY.values() for name in names)
    kind = F.coalesce(*(F.when(F.grouping(name) == 0, name) for name in _TALLIED_BY))
    tallies = rows.groupingSets(list(_TALLIED_BY.values()), *columns).agg(
        kind.alias("kind"),
        F.count("*").alias("rows"),
        F.count_if("is_usable").alias("reviews"),
        F.count_if("has_value").alias("rated"),
        F.sum("bytes").alias("text_bytes"),
        F.count("date").alias("dated"),
        F.min("date").alias("example"),
        F.min("position").alias("start"),
        *(F.count_if(flag).alias(flag) for flag in (*FLAGS, "is_rating_alone")),
    )
    rank = F.row_number().over(
        Window.partitionBy("kind", "domain").orderBy(F.desc("reviews"), "name")
    )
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
    for tally in (each for each in tallies["days"] if each.reviews):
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
    for part in sorted(parts, key=lambda part: part.start):
        offsets[part.reading, part.file, part.part] = (
            before[part.reading, part.file] + 1 - part.start
        )
        before[part.reading, part.file] += part.rows
    return offsets
