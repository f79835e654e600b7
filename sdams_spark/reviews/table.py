"""What every format's reader returns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.tables.dates import EXCEL_DAYS
from sdams_spark.tables.files import HEAD_LINES, File

MAX_RECORD_BYTES = 10_000_000
EXCERPT_CHARS = 200
MALFORMED = "malformed"
TOO_LARGE = "too large"
NO_TEXT = "no text"
NO_DOMAIN = "no domain"
_FIRST_CHARS = 5000


class Field(NamedTuple):
    """Something that a flag can name, and the SQL that gives it from the table's `rows`."""

    name: str
    sql: str
    kind: T.DataType


@dataclass(frozen=True)
class Table:
    """Files of one format and one set of columns, with every value as it was found.

    Users' column names may be empty, repeated or full of dots, so `rows` calls them c0, c1 and so
    on. It also has `file`; `problem`, which is null unless the record is not to be read; and
    `excerpt`, by which to find one that is damaged.
    """

    format: str
    names: Sequence[str]
    rows: DataFrame
    preview: DataFrame | None = None
    """The first `rows`, if the reader has them at hand."""
    files: Sequence[str] = ()
    contents: Sequence[File] = ()
    """The files or archive members that were decoded."""
    subnames: Sequence[str] = ()
    derived: Sequence[Field] = ()
    """Columns that are made of a list inside each record."""
    settled: Mapping[str, Any] = field(default_factory=dict)
    """Read options that overrule the input's, such as the name of the derived text."""
    counts_days_from_1904: bool = False
    is_lazy: bool = False
    """Whether its owner expects no Spark job until an action."""

    @classmethod
    def of(
        cls,
        format: str,
        frame: DataFrame,
        columns: Sequence[tuple[str, Column]],
        file: Column,
        problem: Column | None = None,
        record: Column | None = None,
        head: DataFrame | None = None,
    ) -> "Table":
        """`columns` are names and values. `record` gives the excerpt, `head` the first rows."""
        if problem is None or record is None:
            problem = record = F.lit(None).cast("string")
        excerpt = F.make_valid_utf8(F.substring(record, 1, EXCERPT_CHARS))
        shape = [
            *(column.alias(f"c{index}") for index, (_, column) in enumerate(columns)),
            file.alias("file"),
            problem.alias("problem"),
            F.when(problem.isNotNull(), excerpt).alias("excerpt"),
        ]
        names = [name for name, _ in columns]
        return cls(format, names, frame.select(shape), None if head is None else head.select(shape))

    @classmethod
    def of_records(
        cls,
        format: str,
        records: DataFrame,
        columns: Sequence[tuple[str, Column]],
        is_malformed: Column,
        head: DataFrame | None = None,
    ) -> "Table":
        """`records` has each one's text in `value`, and its `file`."""
        problem = F.when(bounded_record().isNull(), TOO_LARGE).when(is_malformed, MALFORMED)
        return cls.of(format, records, columns, F.col("file"), problem, F.col("value"), head)

    @classmethod
    def of_frame(cls, format: str, frame: DataFrame, file: Column) -> "Table":
        """A table that Spark has already read and typed."""
        return cls.of(format, frame, [(name, column_named(name)) for name in frame.columns], file)

    @cached_property
    def columns(self) -> list[Field]:
        typed = zip(self.names, self.rows.schema, strict=False)
        return [Field(name, each.name, each.dataType) for name, each in typed]

    @cached_property
    def fields(self) -> list[Field]:
        """The columns, or what is nested in them by dotted names; then the other names."""
        leaves = [leaf for column in self.columns for leaf in leaves_of(column)]
        renamed = zip(self.columns, self.subnames, strict=False)
        return [
            *leaves,
            *(each._replace(name=name) for each, name in renamed if name),
            *self.derived,
        ]

    @property
    def field_names(self) -> list[str]:
        return [field.name for field in self.fields]

    def column(self, index: int) -> Column:
        """One of the `fields`."""
        return F.expr(self.fields[index].sql)

    def first_rows(self, *columns: Column) -> list[Row]:
        """These columns of the first `HEAD_LINES` rows that have no problem."""
        if self.rows.isStreaming:
            return []
        rows = (self.rows if self.preview is None else self.preview).where("problem IS NULL")
        return (rows.limit(HEAD_LINES) if self.preview is None else rows).select(*columns).collect()

    def first_texts(self, fields: Sequence[Field]) -> list[list[str]]:
        """For each field, the start of its value in each of the first rows; "" for none."""
        starts = (f"make_valid_utf8(left({text_sql(each)}, {_FIRST_CHARS}))" for each in fields)
        rows = self.first_rows(*map(F.expr, starts)) if fields and not self.is_lazy else []
        return [[row[at] or "" for row in rows] for at in range(len(fields))]

    def dates(self, index: int) -> Column:
        """The column, such that neither the session's zone nor Excel's calendar decides a day."""
        column = self.column(index)
        if isinstance(self.fields[index].kind, T.TimestampType):
            return F.date_from_unix_date(F.floor(F.unix_seconds(column) / 86_400).cast("int"))
        if not self.counts_days_from_1904:
            return column
        days = column.try_cast("double") + 1462
        is_day = days.between(EXCEL_DAYS.start, EXCEL_DAYS.stop)
        return F.when(is_day, days.cast("string")).otherwise(column)


def leaves_of(field: Field) -> Iterator[Field]:
    if not isinstance(field.kind, T.StructType):
        yield field
        return
    for each in field.kind:
        sql = f"{field.sql}.{sql_name(each.name)}"
        yield from leaves_of(Field(f"{field.name}.{each.name}", sql, each.dataType))


def holds_text(field: Field) -> bool:
    """Whether it is one value, or a list of lines."""
    kind = field.kind.elementType if isinstance(field.kind, T.ArrayType) else None
    return isinstance(field.kind, T.AtomicType | T.NullType) or isinstance(kind, T.StringType)


def text_sql(field: Field) -> str:
    if isinstance(field.kind, T.ArrayType) and holds_text(field):
        return f"array_join({field.sql}, '\\n')"
    return f"CAST({field.sql} AS STRING)"


def sql_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def sql_string(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def bounded_record() -> Column:
    """The column `value`, or null if it is too large to parse."""
    return F.when(F.octet_length("value") <= MAX_RECORD_BYTES, F.col("value"))


def fields_of(names: Sequence[str]) -> list[str]:
    """What a table's `rows` call these columns."""
    return [f"c{index}" for index in range(len(names))]


def column_named(name: str) -> Column:
    """The column of exactly this name, whatever characters it holds."""
    return F.col(sql_name(name))


def is_not_blank(text: Column) -> Column:
    # A regular expression decodes all of its input, so the first characters are tried first.
    visible = r"[^\s\u00a0\ufeff\x1a]"
    return F.substring(text, 1, 4).rlike(visible) | text.rlike(visible)


def trimmed(text: Column) -> Column:
    """Valid UTF-8 without the white space around it; null if nothing is left."""
    return F.nullif(F.regexp_replace(F.make_valid_utf8(text), r"(?U)^\s+|\s+$", ""), F.lit(""))
