"""The `score` job: every input row and column, with its sentiment, as one table."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import count

from pyspark.sql import Column, DataFrame, Observation
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.reviews.audit import refuse_misread
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.rows import Reading, is_cut, is_undecodable
from sdams_spark.reviews.summary import log_reading
from sdams_spark.reviews.table import MALFORMED, TOO_LARGE, Table
from sdams_spark.scoring.columns import refuse_scored, with_sentiment
from sdams_spark.scoring.output import Output
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.inputs import Input, ReadOptions
from sdams_spark.store.input_counts import InputCounts

# U+FFFE is no character, so no column of a user has these names.
_TEXT, _DOMAIN, _PROBLEM = "\ufffetext", "\ufffedomain", "\ufffeproblem"


def score_inputs(readings: Sequence[Reading], models: RunModels, output: Output) -> int:
    """Write the table, and return its number of rows. A failure leaves the output as it was."""
    for reading in readings:
        refuse_scored(reading.table.names, f"'{reading.source.path}'")
        output.refuse_input(reading)
    observations = [Observation() for _ in readings]
    parts = map(_observed, readings, output_names(readings), observations)
    rows = reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), parts)

    paths = ", ".join(dict.fromkeys(reading.source.path for reading in readings))
    with output.writing(), explained_read_failures(paths):
        output.write(_scored(rows, models))
        if not (total := sum(map(_account_for, readings, observations))):
            raise InputError(f"'{paths}' has a header or a schema, but no rows.")
    return total


def score_frame(
    frame: DataFrame,
    models: RunModels,
    domain: str | None,
    options: ReadOptions,
) -> DataFrame:
    """The caller's DataFrame with its sentiment, its columns chosen as `score` chooses a file's."""
    if (domain is None) == (options.domain_column is None):
        raise InputError("Give either a domain or a domain column.")
    source = Input(path="the DataFrame", domain=domain, **options.model_dump())
    reading = Reading.of(source, Table.of_frame("table", frame, F.lit(None)), labeled=False)
    refuse_scored(frame.columns, "The DataFrame")
    rows = _with_text_and_domain(reading, frame.columns)
    return _scored(rows, models_for(models, [source]))


def models_for(models: RunModels, inputs: Sequence[Input]) -> RunModels:
    """The models that these inputs can call for."""
    if any(source.domain_column is not None for source in inputs):
        return models.only(None)
    return models.only({source.domain or "" for source in inputs})


def _with_text_and_domain(reading: Reading, names: Sequence[str], *more: Column) -> DataFrame:
    columns = (F.col(f"c{index}").alias(name) for index, name in enumerate(names))
    text, domain = reading.text.alias(_TEXT), reading.domain.alias(_DOMAIN)
    return reading.table.rows.select(*columns, text, domain, *more)


def _scored(rows: DataFrame, models: RunModels) -> DataFrame:
    return with_sentiment(rows, F.col(_TEXT), F.col(_DOMAIN), models).drop(_TEXT, _DOMAIN)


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
                log.warning(
                    "%s: column %r is written as %r, as the name is taken",
                    reading.source.path,
                    given,
                    name,
                )
            names.append(name)
        all_names.append(names)
    return all_names


def _observed(reading: Reading, names: Sequence[str], observation: Observation) -> DataFrame:
    text, problem = F.col(_TEXT), F.col("problem")
    rows = _with_text_and_domain(reading, names, problem.alias(_PROBLEM)).observe(
        observation,
        F.count("*").alias("rows"),
        *(F.count_if(F.col(_PROBLEM) == reason).alias(reason) for reason in (MALFORMED, TOO_LARGE)),
        F.count_if(is_undecodable(text)).alias("undecodable"),
        F.count_if(is_cut(text)).alias("cut"),
    )
    return rows.drop(_PROBLEM)


def _account_for(reading: Reading, observation: Observation) -> int:
    seen = Counter(observation.get)
    unread = +Counter({reason: seen[reason] for reason in (MALFORMED, TOO_LARGE)})
    refuse_misread(reading.source, seen["rows"], unread, seen["undecodable"])
    log_reading(
        InputCounts(
            path=reading.source.path,
            domain=reading.source.domain,
            format=reading.table.format,
            columns=reading.columns.describe(reading.table.names),
            rows=seen["rows"],
            undecodable=seen["undecodable"],
            cut=seen["cut"],
        )
    )
    for reason, rows in unread.items():
        log.warning(
            "%s: %s %s rows were written without a score", reading.source.path, rows, reason
        )
    return seen["rows"]
