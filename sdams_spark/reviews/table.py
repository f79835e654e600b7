"""What every format's reader returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

MAX_RECORD_BYTES = 10_000_000
EXCERPT_CHARS = 200
MALFORMED = "malformed"
TOO_LARGE = "too large"
NO_TEXT = "no text"
NO_DOMAIN = "no domain"


@dataclass(frozen=True)
class Table:
    """Files of one format and one set of columns, with every value as it was found.

    Users' column names may be empty, repeated or full of dots, so `rows` calls them c0, c1 and so
    on. It also has `file`, and two columns that are null unless the record could not be read:
    `problem`, and `excerpt`, by which to find it. The last, `is_doubtful`, marks a row that may
    have been misread.
    """

    format: str
    names: Sequence[str]
    rows: DataFrame
    settle_doubt: Callable[[], None] = lambda: None
    """To call if any row is doubtful. It reads the files again, and raises if they were misread."""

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
            F.lit(False).alias("is_doubtful"),
        )
        return cls(format, [name for name, _ in columns], rows)

    @classmethod
    def of_frame(cls, format: str, frame: DataFrame, file: Column) -> "Table":
        """A table that Spark has already read and typed."""
        return cls.of(format, frame, [(name, column_named(name)) for name in frame.columns], file)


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
