"""Accounts for every row that was read, and refuses input that was probably misread."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.readings import Reading, paths_in
from sdams_spark.reviews.rows import FLAGS, all_rows
from sdams_spark.reviews.summary import FILTERED, log_reading
from sdams_spark.reviews.table import MALFORMED, MAX_RECORD_BYTES, NO_TEXT, TOO_LARGE
from sdams_spark.store.manifest import InputCounts
from sdams_spark.tables.encodings import encoding_cure
from sdams_spark.tables.labels import (
    NEGATIVE,
    POSITIVE,
    STRAY,
    UnclearLabels,
    are_few,
    classify_values,
)

_MAX_LABEL_VALUES = 20_000
_TALLIED = (*FLAGS, "has_others_words")


def audited_rows(
    readings: Sequence[Reading],
    stage: Callable[[DataFrame], DataFrame] = lambda rows: rows,
) -> tuple[list[InputCounts], DataFrame]:
    """Counts for each reading, and its rows with `label_class` and `label` (1, 0 or null).

    `stage` can write the rows down, so that the files are read only once.
    """
    flags = [F.count_if(flag).alias(flag) for flag in _TALLIED]
    with explained_read_failures(paths_in(readings)):
        rows = stage(all_rows(readings))
        grouped = rows.groupBy("reading", "label_value", "reason")
        tallies = grouped.agg(F.count("*").alias("rows"), *flags).take(_MAX_LABEL_VALUES + 1)
    inputs, classes = account_for_all(readings, tallies)
    cases = [F.lit(None).cast("string")]
    for number, own in enumerate(classes):
        for name in set(own.values()):
            has_it = F.col("label_value").isin([value for value in own if own[value] == name])
            cases.append(F.when((F.col("reading") == number) & has_it, name))
    label = F.when(F.col("label_class") == POSITIVE, 1).when(F.col("label_class") == NEGATIVE, 0)
    return inputs, rows.withColumn("label_class", F.coalesce(*cases)).withColumn("label", label)


def account_for_all(
    readings: Sequence[Reading], tallies: Sequence[Row]
) -> tuple[list[InputCounts], list[dict[str, str]]]:
    """Each reading's counts, which are logged, and the class of each of its label values.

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
    for summary in (summary for summary in counts if summary.rows):
        log_reading(summary)
    return counts, [classes for _, classes in found]


def account_for(reading: Reading, seen: Counter[str], set_aside: Counter[str]) -> InputCounts:
    """`seen` counts the `rows` and their flags. It raises if too many of them are damaged."""
    source, format = reading.source, reading.table.format
    rows, undecodable = seen["rows"] - set_aside[FILTERED], seen["is_undecodable"]
    bad = set_aside - Counter({NO_TEXT: seen["is_rating_alone"], FILTERED: set_aside[FILTERED]})
    if not are_few(undecodable, rows, source.max_undecodable_share):
        raise InputError(
            f"{undecodable:,} of the {rows:,} rows of '{source.path}' hold bytes that are not "
            f"{source.encoding}. {encoding_cure(reading.table.contents)}"
        )
    if not are_few(bad.total(), rows, source.max_bad_share):
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in bad.most_common())
        raise InputError(
            f"{bad.total():,} of the {rows:,} rows of '{source.path}' cannot be used: {reasons}. "
            + _set_aside_cure(format, bad.most_common(1)[0][0], bad.total() / rows)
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


def _set_aside_cure(format: str, reason: str, share: float) -> str:
    check = {
        MALFORMED: "Check that it is whole, and check --format.",
        TOO_LARGE: f"A record may have up to {MAX_RECORD_BYTES:,} bytes.",
        NO_TEXT: "Check --text-column.",
    }.get(reason, "Check --domain-column.")
    if reason == MALFORMED and format in ("csv", "tsv"):
        check = "Each row must have as many fields as the header; check --quoting and --header-row."
    enough = (math.floor(100 * share) + 1) / 100
    allow = f" To go on without them, add --max-bad-share {enough:g}."
    return check + allow if share < 1 else check
