"""What every format's reader returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import getitem
from typing import NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.tables.dates import EXCEL_DAYS

MAX_RECORD_BYTES = 10_000_000
EXCERPT_CHARS = 200
MALFORMED = "malformed"
TOO_LARGE = "too large"
NO_TEXT = "no text"
NO_DOMAIN = "no domain"


class Field(NamedTuple):
    """Something that a flag can name, and the way to it from the table's `rows`."""

    name: str
    path: tuple[str, ...]
    kind: T.DataType


@dataclass(frozen=True)
class Table:
    """Files of one format and one set of columns, with every value as it was found.

    Users' column names may be empty, repeated or full of dots, so `rows` calls them c0, c1 and so
    on. It also has `file`, and two columns that are null unless the record could not be read:
    `problem`, and `excerpt`, by which to find it.
    """

    format: str
    names: Sequence[str]
    rows: DataFrame
    files: Sequence[str] = ()
    subnames: Sequence[str] = ()
    counts_days_from_1904: bool = False

    @classmethod
    def of(
        cls,
        format: str,
        frame: DataFrame,
        columns: Sequence[tuple[str, Column]],
        file: Column,
        problem: Column | None = None,
        record: Column | None = None,
    ) -> "Table":
        if problem is None or record is None:
            problem = record = F.lit(None).cast("string")
        excerpt = F.make_valid_utf8(F.substring(record, 1, EXCERPT_CHARS))
        rows = frame.select(
            *(column.alias(f"c{index}") for index, (_, column) in enumerate(columns)),
            file.alias("file"),
            problem.alias("problem"),
            F.when(problem.isNotNull(), excerpt).alias("excerpt"),
        )
        return cls(format, [name for name, _ in columns], rows)

    @classmethod
    def of_records(
        cls,
        format: str,
        records: DataFrame,
        columns: Sequence[tuple[str, Column]],
        is_malformed: Column,
    ) -> "Table":
        """`records` has each one's text in `value`, and its `file`."""
        problem = F.when(bounded_record().isNull(), TOO_LARGE).when(is_malformed, MALFORMED)
        return cls.of(format, records, columns, F.col("file"), problem, F.col("value"))

    @classmethod
    def of_frame(cls, format: str, frame: DataFrame, file: Column) -> "Table":
        """A table that Spark has already read and typed."""
        return cls.of(format, frame, [(name, column_named(name)) for name in frame.columns], file)

    @cached_property
    def fields(self) -> list[Field]:
        """The columns, or what is nested in them by dotted names; then their `subnames`."""
        typed = zip(self.names, self.rows.schema, strict=False)
        own = [Field(name, (each.name,), each.dataType) for name, each in typed]
        renamed = zip(own, self.subnames, strict=False)
        leaves = [leaf for field in own for leaf in _leaves(field)]
        return leaves + [field._replace(name=name) for field, name in renamed if name]

    @property
    def field_names(self) -> list[str]:
        return [field.name for field in self.fields]

    def column(self, index: int) -> Column:
        """One of the `fields`."""
        top, *inner = self.fields[index].path
        return reduce(getitem, inner, F.col(top))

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


def _leaves(field: Field) -> Iterator[Field]:
    if not isinstance(field.kind, T.StructType):
        yield field
        return
    for each in field.kind:
        path = (*field.path, each.name)
        yield from _leaves(Field(f"{field.name}.{each.name}", path, each.dataType))


def bounded_record() -> Column:
    return F.when(F.octet_length("value") <= MAX_RECORD_BYTES, F.col("value"))


def fields_of(names: Sequence[str]) -> list[str]:
    """What a table's `rows` call these columns."""
    return [f"c{index}" for index in range(len(names))]


def column_named(name: str) -> Column:
    """The column of exactly this name, whatever characters it holds."""
    return F.col("`" + name.replace("`", "``") + "`")


def is_not_blank(text: Column) -> Column:
    """A regular expression decodes all of its input, so the first characters are tried first."""
    visible = r"[^\s\u00a0\ufeff\x1a]"
    return F.substring(text, 1, 4).rlike(visible) | text.rlike(visible)
