"""Opens inputs: each of their tables, with what its columns are taken to mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import chain
from operator import or_

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.files.listing import FileChoice
from sdams_spark.reviews.first_rows import (
    column_warnings,
    speakers_to_keep,
    text_hint,
    wordy_columns,
)
from sdams_spark.reviews.formats.registry import read_tables
from sdams_spark.reviews.selection import refuse_if_none_is_kept, selected
from sdams_spark.reviews.table import Table, holds_text, is_not_blank, text_sql, trimmed
from sdams_spark.reviews.translations import may_be_translated, translation_of
from sdams_spark.settings.inputs import Input, ReadOptions
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.spark.threads import side_by_side
from sdams_spark.tables.columns import Columns, choose_columns, position_of
from sdams_spark.text.languages import LANGUAGES
from sdams_spark.text.markup import MAX_REVIEW_CHARS
from sdams_spark.text.side_headings import DISLIKED_HEADING, LIKED_HEADING
from sdams_spark.text.transcripts import kept_turns

_MAX_LABEL_CHARS, _RIVAL_WORDS = 60, 4


@dataclass(frozen=True)
class Reading:
    """A table, and what its columns were taken to mean."""

    source: Input
    table: Table
    columns: Columns
    speakers: tuple[str, ...] | None = None
    """If the texts are transcripts: whose turns are read. With no names, the customer's."""

    @classmethod
    def of(cls, source: Input, table: Table, labeled: bool | None) -> "Reading":
        if source.language not in (None, *LANGUAGES):
            raise InputError(
                f"--language is one of {', '.join(LANGUAGES)}, not {source.language!r}."
            )
        options, hint = source.model_copy(update=table.settled), partial(text_hint, table)
        with_prose = partial(wordy_columns, table, _RIVAL_WORDS)
        columns = choose_columns(table.field_names, options, source.path, labeled, hint, with_prose)
        for index in (*columns.texts, *columns.sides, columns.title):
            if index is not None and not holds_text(field := table.fields[index]):
                raise InputError(
                    f"The column {field.name!r} of '{source.path}' holds "
                    f"{field.kind.typeName()} values, not text. "
                    + (hint() if index != columns.title else "Leave it out with --no-title.")
                )
        return cls(source, table, columns, speakers_to_keep(table, columns, options))

    def describe(self) -> dict[str, str]:
        """Each role with the name of the column that has it, and whose turns are read."""
        described = self.columns.describe(self.table.field_names)
        if self.speakers is not None:
            described["turns"] = ", ".join(self.speakers) or "the customer"
        return described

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
        return list(self._parts.values())

    @cached_property
    def _parts(self) -> dict[int, Column]:
        indexes = (self.columns.title, *self.columns.texts, *self.columns.sides)
        return {i: F.expr(text_sql(self.table.fields[i])) for i in indexes if i is not None}

    @cached_property
    def text(self) -> Column:
        """`untranslated`, but of a translation beside its original it has only the former."""
        texts, parts = self.columns.texts, self._kept_parts
        is_likely = reduce(or_, (may_be_translated(self._parts[i]) for i in texts), F.lit(False))
        translated = self._joined(parts | {i: translation_of(parts[i]) for i in texts})
        return self._if_readable(F.when(is_likely, translated).otherwise(self._joined(parts)))

    @cached_property
    def untranslated(self) -> Column:
        """The title and the texts as sentences, then the likes and dislikes under headings."""
        return self._if_readable(self._joined(self._kept_parts))

    @cached_property
    def _kept_parts(self) -> dict[int, Column]:
        """Each text column, cut at any `--cut-at` and at the length limit; of a chat, one side."""
        parts = {i: _bounded(self._before_markers(part)) for i, part in self._parts.items()}
        if self.speakers is not None:
            turns = partial(kept_turns, speakers=self.speakers)
            for index in self.columns.texts:
                parts[index] = on_texts(turns, pa.string(), F.make_valid_utf8(parts[index]))
        return parts

    def _if_readable(self, text: Column) -> Column:
        if self.table.format in ("parquet", "delta", "table"):  # Others are valid.
            text = F.make_valid_utf8(text)
        return F.when(F.col("problem").isNull(), text)

    def _joined(self, parts: dict[int, Column]) -> Column:
        sides = self.columns.sides
        sentences = [part for index, part in parts.items() if index not in sides]
        if len(parts) == 1 and not sides:
            return sentences[0]
        text = F.concat_ws(". ", *map(_unless_blank, sentences))
        if not sides:
            return text
        answers = (
            F.concat(
                F.lit(LIKED_HEADING if index == self.columns.liked else DISLIKED_HEADING),
                _unless_blank(parts[index]),
            )
            for index in sides
        )
        return F.concat_ws("\n\n", _unless_blank(text), *answers)

    @property
    def has_marker(self) -> Column:
        """Whether `--cut-at` takes anything from the row."""
        held = (part.contains(marker) for part in self.text_parts for marker in self.source.cut_at)
        return F.col("problem").isNull() & reduce(or_, held, F.lit(False)).eqNullSafe(True)

    def _before_markers(self, text: Column) -> Column:
        return reduce(
            lambda left, marker: F.substring_index(left, marker, 1), self.source.cut_at, text
        )

    @cached_property
    def domain(self) -> Column:
        if self.columns.domain is None:
            return F.lit(self.source.domain)
        return F.lower(trimmed(self._value_of(self.columns.domain)))

    @cached_property
    def label_value(self) -> Column:
        if self.columns.label is None:
            return F.lit(None).cast("string")
        value = F.substring(self._value_of(self.columns.label), 1, _MAX_LABEL_CHARS)
        return F.when(F.col("problem").isNull(), value)

    @cached_property
    def is_rated(self) -> Column:
        """Whether it is ordinary to have no text: as a rating alone, or an abandoned chat."""
        given = (
            F.coalesce(F.trim(self._value_of(index)), F.lit("")) != ""
            for index in self.columns.verdicts
        )
        return reduce(or_, given, F.lit(self.speakers is not None))

    def _value_of(self, index: int) -> Column:
        return F.make_valid_utf8(self.table.column(index).cast("string"))


def open_inputs(
    spark: SparkSession, inputs: Sequence[Input], labeled: bool | None, keep: FileChoice = list
) -> list[Reading]:
    """Look at the inputs' formats and columns."""

    def readings_of(source: Input) -> list[Reading]:
        with explained_read_failures(source.path):
            return open_tables(read_tables(spark, source, keep), source, labeled)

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
        readings += open_tables([table], Input(path=path, domain=domain, **own), labeled)
    return readings


def open_tables(tables: Sequence[Table], source: Input, labeled: bool | None) -> list[Reading]:
    chosen = [selected(table, source) for table in tables]
    refuse_if_none_is_kept(chosen, tables[0], source)
    readings = [Reading.of(source, table, labeled) for table in chosen]
    for warning in (w for each in readings for w in column_warnings(each.table, each.columns)):
        log.warning("%s: %s", source.path, warning)
    return readings


def paths_in(readings: Sequence[Reading]) -> str:
    return ", ".join(dict.fromkeys(each.source.path for each in readings))


def _unless_blank(text: Column) -> Column:
    return F.when(is_not_blank(text), text)


def _bounded(value: Column) -> Column:
    is_long = F.octet_length(value) > MAX_REVIEW_CHARS
    return F.when(is_long, F.substring(value, 1, MAX_REVIEW_CHARS + 1)).otherwise(value)
