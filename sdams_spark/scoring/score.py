"""The `score` job: every input row and column, with its sentiment, as one table."""

from collections import Counter
from collections.abc import Sequence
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
from sdams_spark.reviews.readings import Reading, open_tables
from sdams_spark.reviews.rows import is_cut, is_undecodable
from sdams_spark.reviews.summary import FILTERED, log_reading
from sdams_spark.reviews.table import MALFORMED, TOO_LARGE, Table, column_named, fields_of
from sdams_spark.scoring.columns import refuse_scored, with_sentiment
from sdams_spark.scoring.output import PLACE, Output
from sdams_spark.serving.run_models import RunModels
from sdams_spark.serving.verdicts import NEGATIVE, NEUTRAL, POSITIVE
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
    paths = ", ".join(dict.fromkeys(reading.source.path for reading in readings))
    for reading in readings:
        refuse_scored(reading.table.names, f"'{reading.source.path}'")
    sources = list(dict.fromkeys(reading.source for reading in readings))
    parts = [
        _Part(reading, names, models, sources.index(reading.source), show_personal_data)
        for reading, names in zip(readings, output_names(readings), strict=True)
    ]
    rows = reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), (p.rows for p in parts))
    users_first = sorted(rows.columns, key=lambda name: name in parts[0].added)

    with explained_read_failures(paths), output.writing(readings):
        with spark_step("Scoring"):
            output.write(rows.select(*map(column_named, users_first)))
        if not (counts := sum((part.account() for part in parts), Counter())):
            raise InputError(f"'{paths}' has a header or a schema, but no rows.")
    return counts


class _Part:
    """One reading's rows with their sentiment. They are counted as they are written."""

    def __init__(
        self, reading: Reading, names: Sequence[str], models: RunModels, input: int, is_shown: bool
    ) -> None:
        self._reading, self._observation = reading, Observation()
        place = F.lit(input).alias("input"), "file", F.monotonically_increasing_id().alias("row")
        rows = reading.table.rows.withColumn(PLACE, F.struct(*place))
        models = models.for_inputs([reading.source])
        self._scored = with_sentiment(
            rows, reading.text, reading.domain, models, flags=True, masks_terms=not is_shown
        )
        self.added = [name for name in self._scored.columns if name.startswith("sentiment_")]
        kept = _kept(self._scored.observe(self._observation, *self._tallies()))
        self.rows = kept.select(*named_columns(names), *self.added, PLACE)

    def _tallies(self) -> list[Column]:
        label, has_score = F.col("sentiment_label"), F.col("sentiment_score").isNotNull()
        problem, texts = F.col("problem"), self._reading.text_parts
        tests = {name: label == name for name in (POSITIVE, NEGATIVE, NEUTRAL)}
        is_foreign = F.col("is_foreign")
        tests |= {
            UNKNOWN: label.isNull() & has_score & ~is_foreign,
            FOREIGN: label.isNull() & is_foreign,
        }
        tests |= {
            UNSCORED: ~has_score & problem.isNull(),
            "misread": label.isNotNull() & is_foreign,
        }
        tests["has_others_words"] = F.col("has_others_words") | self._reading.has_marker
        tests |= {reason: problem == reason for reason in (MALFORMED, TOO_LARGE, FILTERED)}
        for name, test in {"is_undecodable": is_undecodable, "is_cut": is_cut}.items():
            tests[name] = has_score & reduce(or_, map(test, texts))
        tests |= {"rows": F.lit(True)}
        return [F.count_if(test).alias(name) for name, test in tests.items()]

    def account(self) -> Counter[str]:
        """Its counts, once the rows are written. It raises if the input was misread."""
        # Over Connect 4.0 an observation may stay empty (SPARK-54279). That is not "no rows".
        seen = Counter(
            self._observation.get or self._scored.agg(*self._tallies()).collect()[0].asDict()
        )
        unread = +Counter({reason: seen[reason] for reason in (MALFORMED, TOO_LARGE)})
        set_aside = unread + Counter({FILTERED: seen[FILTERED]})
        log_reading(account_for(self._reading, seen, set_aside), "written without a score")
        if seen["misread"]:
            log.warning(
                "%s: %s rows are not in the language of their model, which an earlier release "
                "made. Their labels mean little until `sdams run` has read the inputs again.",
                self._reading.source.path,
                f"{seen['misread']:,}",
            )
        return +Counter({name: seen[name] for name in _CLASSES}) + unread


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
    table = replace(Table.of_frame("table", frame, F.lit(None)), is_lazy=not frame.isLocal())
    (reading,) = open_tables([table], source, labeled=False)
    refuse_scored(frame.columns, "The DataFrame")
    rows = _kept(reading.table.rows).select(*fields_of(frame.columns), "problem")
    scored = with_sentiment(rows, reading.text, reading.domain, models.for_inputs([source]))
    return scored.select(*named_columns(frame.columns), *scored.columns[len(rows.columns) :])


def _kept(rows: DataFrame) -> DataFrame:
    return rows.where(~F.col("problem").eqNullSafe(FILTERED))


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
                log.warning(
                    "%s: column %r is written as %r, as the name is taken",
                    reading.source.path,
                    given,
                    name,
                )
            names.append(name)
        all_names.append(names)
    return all_names
