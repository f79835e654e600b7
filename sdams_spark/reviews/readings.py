"""Opens inputs: each of their tables, with what its columns are taken to mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain
from operator import or_

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.files.listing import FileChoice
from sdams_spark.reviews.formats.registry import read_tables
from sdams_spark.reviews.hints import text_hint
from sdams_spark.reviews.table import Table, is_not_blank
from sdams_spark.settings.inputs import Input, ReadOptions
from sdams_spark.spark.threads import side_by_side
from sdams_spark.tables.columns import Columns, choose_columns, position_of
from sdams_spark.text.languages import LANGUAGES
from sdams_spark.text.markup import MAX_REVIEW_CHARS
from sdams_spark.text.side_headings import DISLIKED_HEADING, LIKED_HEADING

_MAX_LABEL_CHARS = 60


@dataclass(frozen=True)
class Reading:
    """A table, and what its columns were taken to mean."""

    source: Input
    table: Table
    columns: Columns

    @classmethod
    def of(cls, source: Input, table: Table, labeled: bool | None) -> "Reading":
        if source.language not in (None, *LANGUAGES):
            raise InputError(
                f"--language is one of {', '.join(LANGUAGES)}, not {source.language!r}."
            )
        hint = partial(text_hint, table)
        columns = choose_columns(table.field_names, source, source.path, labeled, hint)
        for index in (*columns.texts, *columns.sides, columns.title):
            kind = T.StringType() if index is None else table.fields[index].kind
            if not isinstance(kind, T.AtomicType | T.NullType):
                raise InputError(
                    f"The column {table.field_names[index or 0]!r} of '{source.path}' holds "
                    f"{kind.typeName()} values, not text. "
                    + (hint() if index != columns.title else "Leave it out with --no-title.")
                )
        return cls(source, table, columns)

    def column(self, name: str, flag: str) -> Column:
        """The column that the user named with `flag`, or else folders such as name=value."""
        in_folders = any(f"/{name}=" in uri for uri in self.table.files)
        if in_folders and name not in self.table.field_names:
            return F.regexp_extract("file", f".*/{re.escape(name)}=([^/]*)/", 1)
        index = position_of(name, self.table.field_names, self.source.path, flag)
        return self.table.dates(index) if flag == "--date-column" else self.table.column(index)

    @property
    def text_parts(self) -> list[Column]:
        """The title, if there is one, and each column of text."""
        indexes = dict.fromkeys((self.columns.title, *self.columns.texts, *self.columns.sides))
        return [self.table.column(index).cast("string") for index in indexes if index is not None]

    @property
    def text(self) -> Column:
        """The title and the texts as sentences, then the likes and dislikes under their headings.

        Each is as it was written, up to any marker of `--cut-at`, and to just past the limit.
        """
        columns = self.columns
        parts = [_bounded(self._before_markers(part)) for part in self.text_parts]
        sentences = parts[: len(parts) - len(columns.sides)]
        text = parts[0] if len(parts) == 1 else F.concat_ws(". ", *map(_unless_blank, sentences))
        if columns.sides:
            answers = (
                F.concat(
                    F.lit(LIKED_HEADING if index == columns.liked else DISLIKED_HEADING),
                    _unless_blank(part),
                )
                for index, part in zip(columns.sides, parts[len(sentences) :], strict=True)
            )
            text = F.concat_ws("\n\n", *([_unless_blank(text)] if sentences else []), *answers)
        if self.table.format in ("parquet", "delta", "table"):  # The others have decoded it.
            text = F.make_valid_utf8(text)
        return F.when(F.col("problem").isNull(), text)

    @property
    def has_marker(self) -> Column:
        """Whether `--cut-at` takes anything from the row."""
        held = (part.contains(marker) for part in self.text_parts for marker in self.source.cut_at)
        return F.coalesce(reduce(or_, held, F.lit(False)), F.lit(False))

    def _before_markers(self, text: Column) -> Column:
        return reduce(
            lambda left, marker: F.substring_index(left, marker, 1), self.source.cut_at, text
        )

    @property
    def domain(self) -> Column:
        if self.columns.domain is None:
            return F.lit(self.source.domain)
        name = F.regexp_replace(self._value_of(self.columns.domain), r"(?U)^\s+|\s+$", "")
        return F.nullif(F.lower(name), F.lit(""))

    @property
    def label_value(self) -> Column:
        if self.columns.label is None:
            return F.lit(None).cast("string")
        return F.substring(self._value_of(self.columns.label), 1, _MAX_LABEL_CHARS)

    @property
    def is_rated(self) -> Column:
        given = (
            F.coalesce(F.trim(self._value_of(index)), F.lit("")) != ""
            for index in self.columns.verdicts
        )
        return reduce(or_, given, F.lit(False))

    def _value_of(self, index: int) -> Column:
        return F.make_valid_utf8(self.table.column(index).cast("string"))


def open_inputs(
    spark: SparkSession, inputs: Sequence[Input], labeled: bool | None, keep: FileChoice = list
) -> list[Reading]:
    """Look at the inputs' formats and columns."""

    def readings_of(source: Input) -> list[Reading]:
        with explained_read_failures(source.path):
            tables = read_tables(spark, source, keep)
            return [Reading.of(source, table, labeled) for table in tables]

    return list(chain(*side_by_side(spark, readings_of, inputs)))


def open_frames(
    frames: Mapping[str, DataFrame] | DataFrame, options: ReadOptions, labeled: bool
) -> list[Reading]:
    """A DataFrame for each domain, or one that has a domain column."""
    if not isinstance(frames, Mapping) and options.domain_column is None:
        raise InputError("Give a DataFrame for each domain, or set read.domain_column.")
    readings = []
    for domain, frame in frames.items() if isinstance(frames, Mapping) else [(None, frames)]:
        path = f"the DataFrame of {domain}" if domain else "the DataFrame"
        own = options.model_dump(exclude={"domain_column"} if domain else None)
        table = Table.of_frame("table", frame, F.lit(path))
        readings.append(Reading.of(Input(path=path, domain=domain, **own), table, labeled))
    return readings


def _unless_blank(text: Column) -> Column:
    return F.when(is_not_blank(text), text)


def _bounded(value: Column) -> Column:
    is_long = F.octet_length(value) > MAX_REVIEW_CHARS
    return F.when(is_long, F.substring(value, 1, MAX_REVIEW_CHARS + 1)).otherwise(value)
