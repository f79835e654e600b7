"""Accounts for every row that was read, and refuses input that was probably misread."""

from collections import Counter
from collections.abc import Callable, Sequence

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.labels import NEGATIVE, POSITIVE, STRAY, are_few, classify_values
from sdams_spark.reviews.rows import NO_TEXT, Reading, all_rows
from sdams_spark.reviews.table import MALFORMED, MAX_RECORD_BYTES, TOO_LARGE
from sdams_spark.settings.inputs import Input
from sdams_spark.store.input_counts import InputCounts

_MAX_LABEL_VALUES = 20_000
_CURES = {
    MALFORMED: "Check that the header is the first line, and check --format and --quoting.",
    TOO_LARGE: f"A record may have up to {MAX_RECORD_BYTES:,} bytes.",
    NO_TEXT: "Check --text-column.",
}


def audited_rows(
    readings: Sequence[Reading],
    stage: Callable[[DataFrame], DataFrame] = lambda rows: rows,
    carried: Sequence[Column] = (),
) -> tuple[list[InputCounts], DataFrame]:
    """Counts for each reading, and its rows with `label_class` and `label` (1, 0 or null).

    `stage` can write the rows down, so that the files are read only once.
    """
    with explained_read_failures(", ".join(dict.fromkeys(each.source.path for each in readings))):
        return _audit(stage(all_rows(readings, carried)), readings)


def _audit(rows: DataFrame, readings: Sequence[Reading]) -> tuple[list[InputCounts], DataFrame]:
    flags = [F.count_if(flag).alias(flag) for flag in ("is_cut", "is_undecodable", "is_foreign")]
    grouped = rows.groupBy("reading", "label_value", "reason")
    tallies = grouped.agg(F.count("*").alias("rows"), *flags).take(_MAX_LABEL_VALUES + 1)
    if len(tallies) > _MAX_LABEL_VALUES:
        ((number, _),) = Counter(tally.reading for tally in tallies).most_common(1)
        raise InputError(
            f"The label column of '{readings[number].source.path}' has thousands of different "
            "values. Choose another with --label-column or --rating-column."
        )

    counts, label_class = [], F.lit(None).cast("string")
    for number, reading in enumerate(readings):
        summary, classes = _summarise(reading, [t for t in tallies if t.reading == number])
        counts.append(summary)
        label_class = F.when(F.col("reading") == number, _class_of(classes)).otherwise(label_class)
    for path in dict.fromkeys(summary.path for summary in counts):
        if not any(summary.rows for summary in counts if summary.path == path):
            raise InputError(f"'{path}' has a header or a schema, but no rows.")

    label = F.when(F.col("label_class") == POSITIVE, 1).when(F.col("label_class") == NEGATIVE, 0)
    return counts, rows.withColumn("label_class", label_class).withColumn("label", label)


def refuse_misread(source: Input, rows: int, set_aside: Counter[str], undecodable: int) -> None:
    """Raise if more rows are damaged than the input's settings allow."""
    if not are_few(undecodable, rows, source.max_undecodable_share):
        raise InputError(
            f"{undecodable:,} of the {rows:,} rows of '{source.path}' hold bytes that are not "
            f"{source.encoding}. Name its encoding, as in --encoding windows-1252. If the text was "
            "damaged before it was saved, raise max_undecodable_share."
        )
    if not are_few(set_aside.total(), rows, source.max_bad_share):
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in set_aside.most_common())
        cure = _CURES.get(set_aside.most_common(1)[0][0], "Check --domain-column.")
        raise InputError(
            f"{set_aside.total():,} of the {rows:,} rows of '{source.path}' cannot be used: "
            f"{reasons}. {cure} To go on without them, raise --max-bad-share."
        )


def _summarise(reading: Reading, tallies: Sequence[Row]) -> tuple[InputCounts, dict[str, str]]:
    source = reading.source
    set_aside: Counter[str] = Counter()
    values: Counter[str] = Counter()
    for tally in tallies:
        if tally.reason:
            set_aside[tally.reason] += tally.rows
        if tally.label_value is not None and tally.reason not in (MALFORMED, TOO_LARGE):
            values[tally.label_value] += tally.rows

    def total(field: str) -> int:
        return sum(tally[field] for tally in tallies)

    refuse_misread(source, total("rows"), set_aside, total("is_undecodable"))
    classes = classify_values(values, reading.columns.is_rating, source, source.path)

    def in_class(name: str) -> int:
        return sum(count for value, count in values.items() if classes[value] == name)

    summary = InputCounts(
        path=source.path,
        domain=source.domain,
        format=reading.table.format,
        columns=reading.columns.describe(reading.table.names),
        rows=total("rows"),
        positive=in_class(POSITIVE),
        negative=in_class(NEGATIVE),
        stray_labels=in_class(STRAY),
        set_aside=dict(set_aside),
        undecodable=total("is_undecodable"),
        cut=total("is_cut"),
        not_english=total("is_foreign"),
    )
    return summary, classes


def _class_of(classes: dict[str, str]) -> Column:
    column = F.lit(None).cast("string")
    for name in set(classes.values()):
        values = [value for value in classes if classes[value] == name]
        column = F.when(F.col("label_value").isin(values), name).otherwise(column)
    return column
