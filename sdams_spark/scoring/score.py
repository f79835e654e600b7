"""The `score` job: every input row and column, with its sentiment, as one table."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import reduce
from itertools import count
from operator import or_

from pyspark.sql import Column, DataFrame, Observation
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log, spark_step
from sdams_spark.reviews.accounting import account_for
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.readings import Reading, open_tables, paths_in
from sdams_spark.reviews.rows import is_cut, is_undecodable
from sdams_spark.reviews.summary import FILTERED, log_reading
from sdams_spark.reviews.table import MALFORMED, TOO_LARGE, Table, column_named, fields_of
from sdams_spark.scoring.columns import ADDED, with_sentiment
from sdams_spark.scoring.output import PLACE, Output
from sdams_spark.serving.run_models import RunModels
from sdams_spark.serving.verdicts import LABELS, NEGATIVE, NEUTRAL, POSITIVE
from sdams_spark.settings.inputs import Input, ReadOptions

UNKNOWN, UNSCORED = "with no known word", "with no text"
FOREIGN = "in a language with no model"
_CLASSES = (POSITIVE, NEGATIVE, NEUTRAL, UNKNOWN, FOREIGN, UNSCORED)


def score_inputs(
    readings: Sequence[Reading], models: RunModels, output: Output, show_personal_data: bool
) -> Counter[str]:
    """Write the table, and count its rows by their label, or by why they have none.

    A failure leaves the output as it was.
    """
    paths = paths_in(readings)
    refuse_added_columns(readings, ADDED, "scoring")
    observed: list[tuple[Reading, DataFrame, Observation]] = []

    def add(reading: Reading, rows: DataFrame) -> DataFrame:
        own, masks = models.for_inputs([reading.source]), not show_personal_data
        scored = with_sentiment(rows, reading.text, reading.domain, own, True, masks)
        observed.append((reading, scored, observation := Observation()))
        return _kept(scored.observe(observation, *_tallies(reading)))

    rows = inputs_with(readings, ADDED, add)
    with explained_read_failures(paths), output.writing(readings):
        with spark_step("Scoring"):
            output.write(rows)
        if not (counts := sum((_account(*each) for each in observed), Counter())):
            raise InputError(f"'{paths}' has a header or a schema, but no rows.")
    return counts


def _tallies(reading: Reading) -> list[Column]:
    """What is counted of the scored rows, as they are written."""
    label, has_score = F.col("sentiment_label"), F.col("sentiment_score").isNotNull()
    problem, is_foreign = F.col("problem"), F.col("is_foreign")
    tests = {
        "rows": F.lit(True),
        **{name: label == name for name in LABELS},
        **{reason: problem == reason for reason in (MALFORMED, TOO_LARGE, FILTERED)},
        UNKNOWN: label.isNull() & has_score & ~is_foreign,
        FOREIGN: label.isNull() & is_foreign,
        UNSCORED: ~has_score & problem.isNull(),
        "misread": label.isNotNull() & is_foreign,
        "has_others_words": F.col("has_others_words") | reading.has_marker,
        "is_undecodable": has_score & reduce(or_, map(is_undecodable, reading.text_parts)),
        "is_cut": has_score & reduce(or_, map(is_cut, reading.text_parts)),
    }
    return [F.count_if(test).alias(name) for name, test in tests.items()]


def _account(reading: Reading, scored: DataFrame, observation: Observation) -> Counter[str]:
    """A reading's counts, once its rows are written. It raises if the input was misread."""
    # Over Connect 4.0 an observation may stay empty (SPARK-54279). That is not "no rows".
    seen = Counter(observation.get or scored.agg(*_tallies(reading)).collect()[0].asDict())
    unread = +Counter({reason: seen[reason] for reason in (MALFORMED, TOO_LARGE)})
    set_aside = unread + Counter({FILTERED: seen[FILTERED]})
    log_reading(account_for(reading, seen, set_aside), "written without a score")
    if seen["misread"]:
        log.warning(
            f"{reading.source.path}: {seen['misread']:,} rows are not in the language of their "
            "model, which an earlier release made. Their labels mean little until `sdams run` "
            "has read the inputs again."
        )
    return +Counter({name: seen[name] for name in _CLASSES}) + unread


def score_frame(
    frame: DataFrame, models: RunModels, domain: str | None, options: ReadOptions
) -> DataFrame:
    """The caller's DataFrame with its sentiment, its columns chosen as `score` chooses a file's."""
    source = Input(path="the DataFrame", domain=domain, **options.model_dump())
    table = replace(Table.of_frame("table", frame, F.lit(None)), is_lazy=not frame.isLocal())
    (reading,) = open_tables([table], source, labeled=False)
    refuse_added_columns([reading], ADDED, "scoring")
    rows = _kept(reading.table.rows).select(*fields_of(frame.columns), "problem")
    scored = with_sentiment(rows, reading.text, reading.domain, models.for_inputs([source]))
    return scored.select(*named_columns(frame.columns), *scored.columns[len(rows.columns) :])


def _kept(rows: DataFrame) -> DataFrame:
    return rows.where(~F.col("problem").eqNullSafe(FILTERED))


def refuse_added_columns(readings: Sequence[Reading], added: Collection[str], job: str) -> None:
    for reading in readings:
        if taken := [name for name in reading.table.names if name.lower() in added]:
            raise InputError(
                f"'{reading.source.path}' already has the column {taken[0]!r}, which {job} adds. "
                "Drop or rename it, or give the original reviews."
            )


def inputs_with(
    readings: Sequence[Reading],
    added: Collection[str],
    add: Callable[[Reading, DataFrame], DataFrame],
) -> DataFrame:
    """One table: the inputs' columns, a `PLACE`, and those of `added` that `add` gives the rows."""
    sources, parts = list(dict.fromkeys(reading.source for reading in readings)), []
    for reading, names in zip(readings, output_names(readings), strict=True):
        input, row = F.lit(sources.index(reading.source)), F.monotonically_increasing_id()
        place = F.struct(input.alias("input"), "file", row.alias("row"))
        rows = add(reading, reading.table.rows.withColumn(PLACE, place))
        new = filter(added.__contains__, rows.columns)
        parts.append(rows.select(*named_columns(names), PLACE, *new))
    rows = reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), parts)
    return rows.select(*map(column_named, sorted(rows.columns, key=added.__contains__)))


def named_columns(names: Sequence[str]) -> list[Column]:
    return [F.col(field).alias(name) for field, name in zip(fields_of(names), names, strict=True)]


def output_names(readings: Sequence[Reading]) -> list[list[str]]:
    """Inputs share a column if its name and type agree. Otherwise a number keeps them apart."""
    taken: dict[str, tuple[str, T.DataType]] = {}
    all_names = []
    for reading in readings:
        names: list[str] = []
        for index, given in enumerate(reading.table.names):
            kind = reading.table.rows.schema[index].dataType
            for number in count(1):
                name = (given or f"_c{index}") + (f"_{number}" if number > 1 else "")
                name, its_kind = taken.setdefault(name.lower(), (name, kind))
                if its_kind.simpleString() == kind.simpleString() and name not in names:
                    break
            if number > 1:
                message = "%s: column %r is written as %r, as the name is taken"
                log.warning(message, reading.source.path, given, name)
            names.append(name)
        all_names.append(names)
    return all_names
