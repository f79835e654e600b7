"""Accounts for every row that was read, and refuses input that was probably misread."""

from collections import Counter
from collections.abc import Callable, Sequence

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.hints import encoding_cure, set_aside_cure
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.rows import FLAGS, all_rows
from sdams_spark.reviews.summary import FILTERED, log_reading
from sdams_spark.reviews.table import NO_TEXT
from sdams_spark.store.manifest import InputCounts
from sdams_spark.tables.labels import (
    NEGATIVE,
    POSITIVE,
    STRAY,
    UnclearLabels,
    are_few,
    classify_values,
)

_MAX_LABEL_VALUES = 20_000
_TALLIED = (*FLAGS, "is_rating_alone", "has_others_words")


def audited_rows(
    readings: Sequence[Reading],
    stage: Callable[[DataFrame], DataFrame] = lambda rows: rows,
) -> tuple[list[InputCounts], DataFrame]:
    """Counts for each reading, and its rows with `label_class` and `label` (1, 0 or null).

    `stage` can write the rows down, so that the files are read only once.
    """
    with explained_read_failures(", ".join(dict.fromkeys(each.source.path for each in readings))):
        inputs, rows = _audit(stage(all_rows(readings)), readings)
    for counts in inputs:
        if counts.rows:
            log_reading(counts)
    return inputs, rows


def _audit(rows: DataFrame, readings: Sequence[Reading]) -> tuple[list[InputCounts], DataFrame]:
    flags = [F.count_if(flag).alias(flag) for flag in _TALLIED]
    grouped = rows.groupBy("reading", "label_value", "reason")
    tallies = grouped.agg(F.count("*").alias("rows"), *flags).take(_MAX_LABEL_VALUES + 1)
    counts, classes = account_for_all(readings, tallies)
    label_class = F.lit(None).cast("string")
    for number, own in enumerate(classes):
        label_class = F.when(F.col("reading") == number, _class_of(own)).otherwise(label_class)
    label = F.when(F.col("label_class") == POSITIVE, 1).when(F.col("label_class") == NEGATIVE, 0)
    return counts, rows.withColumn("label_class", label_class).withColumn("label", label)


def account_for_all(
    readings: Sequence[Reading], tallies: Sequence[Row]
) -> tuple[list[InputCounts], list[dict[str, str]]]:
    """Each reading's counts, and the class of each of its label values.

    `tallies` count the `rows` and their flags by reading, label_value and reason.
    """
    if len(tallies) > _MAX_LABEL_VALUES:
        ((number, _),) = Counter(tally.reading for tally in tallies).most_common(1)
        raise UnclearLabels(
            f"The label column of '{readings[number].source.path}' has thousands of different "
            "values. Choose another with --label-column or --rating-column."
        )

    found = [
        _summarise(reading, [tally for tally in tallies if tally.reading == number])
        for number, reading in enumerate(readings)
    ]
    counts = [summary for summary, _ in found]
    for path in dict.fromkeys(summary.path for summary in counts):
        own = [summary for summary in counts if summary.path == path]
        if not (total := sum(summary.rows for summary in own)):
            raise InputError(f"'{path}' has a header or a schema, but no rows.")
        total -= sum(summary.set_aside.get(FILTERED, 0) for summary in own)
        if sum(summary.set_aside.get(NO_TEXT, 0) for summary in own) == total:
            name, *_ = own[0].columns.values()
            raise InputError(
                f"None of the {total:,} rows of '{path}' has text in {name!r}. Check --text-column."
            )
    return counts, [classes for _, classes in found]


def account_for(reading: Reading, seen: Counter[str], set_aside: Counter[str]) -> InputCounts:
    """`seen` counts the `rows` and their flags. It raises if too many of them are damaged."""
    source, format = reading.source, reading.table.format
    rows, undecodable = seen["rows"] - set_aside[FILTERED], seen["is_undecodable"]
    bad = set_aside - Counter({NO_TEXT: seen["is_rating_alone"], FILTERED: set_aside[FILTERED]})
    if not are_few(undecodable, rows, source.max_undecodable_share):
        raise InputError(
            f"{undecodable:,} of the {rows:,} rows of '{source.path}' hold bytes that are not "
            f"{source.encoding}. {encoding_cure(reading.table)}"
        )
    if not are_few(bad.total(), rows, source.max_bad_share):
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in bad.most_common())
        raise InputError(
            f"{bad.total():,} of the {rows:,} rows of '{source.path}' cannot be used: {reasons}. "
            + set_aside_cure(format, bad.most_common(1)[0][0], bad.total() / rows)
        )
    return InputCounts(
        path=source.path,
        domain=source.domain,
        format=format,
        columns=reading.describe(),
        rows=seen["rows"],
        set_aside=dict(set_aside),
        undecodable=undecodable,
        cut=seen["is_cut"],
        others_words=seen["has_others_words"],
    )


def _summarise(reading: Reading, tallies: Sequence[Row]) -> tuple[InputCounts, dict[str, str]]:
    source = reading.source
    seen, set_aside, values = Counter[str](), Counter[str](), Counter[str]()
    for tally in tallies:
        seen.update({name: tally[name] for name in ("rows", *_TALLIED) if name in tally})
        if tally.reason:
            set_aside[tally.reason] += tally.rows
        if tally.label_value is not None:
            values[tally.label_value] += tally.rows
    counts = account_for(reading, seen, set_aside)
    name = counts.columns.get("rating", counts.columns.get("label", ""))
    classes = classify_values(values, reading.columns.is_rating, source, source.path, name)
    counts.positive, counts.negative, counts.stray_labels = (
        sum(t.rows for t in tallies if not t.reason and classes.get(t.label_value) == side)
        for side in (POSITIVE, NEGATIVE, STRAY)
    )
    return counts, classes


def _class_of(classes: dict[str, str]) -> Column:
    column = F.lit(None).cast("string")
    for name in set(classes.values()):
        values = [value for value in classes if classes[value] == name]
        column = F.when(F.col("label_value").isin(values), name).otherwise(column)
    return column
