"""Results as a folder of Spark's files. Earlier ones go only once the new ones are whole."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from urllib.parse import unquote

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.table import column_named
from sdams_spark.settings.score import ScoreSettings
from sdams_spark.store.output_files import comparable
from sdams_spark.store.storage import Storage
from sdams_spark.tables.spreadsheets import FORMULA, INNER_FORMULA, NUMBER, guarded_names

_RESULT = re.compile(r"\.?(part-\d+-.*|_SUCCESS.*|_(started|committed)_.*)")
_UNFINISHED = re.compile(r"_temporary|__magic.*")
"""What a killed job leaves. The second is from the committer for S3."""
_MARKER = re.compile(r"\.?_SUCCESS.*")
_PLAIN = T.NumericType | T.BooleanType | T.DateType | T.TimestampType | T.TimestampNTZType
_CSV: dict[str, str | bool] = {
    "header": True,
    "escape": '"',
    "ignoreLeadingWhiteSpace": False,
    "ignoreTrailingWhiteSpace": False,
    "quoteAll": True,  # Or Excel would split a text at its semicolons.
}


PLACE = "\ufffeplace"
"""The struct by whose fields the rows are put in order. It is not written."""


class OutputFolder:
    """A folder of Spark's part files."""

    def __init__(self, storage: Storage, settings: ScoreSettings) -> None:
        self._storage, self._settings = storage, settings
        self.name = storage.uri.removeprefix("file:")

    @contextmanager
    def writing(self, readings: Sequence[Reading]) -> Iterator[None]:
        """Afterwards the folder holds the new files, or on any failure the old ones."""
        refuse_overlap(self._storage.uri, readings)
        old = self._replaceable()
        try:
            yield
        except BaseException:
            with suppress(OSError):
                for name in self._names() - old:
                    self._storage.delete(name)
            raise
        for name in old:
            if not _MARKER.fullmatch(name):
                self._storage.delete(name)

    def write(self, frame: DataFrame) -> None:
        uri, format = self._storage.uri, self._settings.output_format
        frame = frame.drop(PLACE)
        if format == "csv":
            frame.select(*map(_as_safe_cell, frame.schema)).write.options(**_CSV).csv(uri, "append")
        elif format == "jsonl":
            frame.write.json(uri, "append", ignoreNullFields=False)
        else:
            frame.write.parquet(uri, "append")

    def _replaceable(self) -> set[str]:
        try:
            names = self._names()
        except OSError as error:
            raise InputError(f"'{self.name}' cannot be the output folder: {error}") from error
        unfinished = set(filter(_UNFINISHED.fullmatch, names))
        names -= unfinished
        if others := sorted(name for name in names if not _RESULT.fullmatch(name)):
            raise InputError(
                f"'{self.name}' already exists, and holds {others[0]!r}, which is no result of "
                "scoring. Choose a new folder."
            )
        if names and not self._settings.overwrite:
            raise InputError(
                f"'{self.name}' already holds results. Add --overwrite to replace them."
            )
        for name in unfinished:  # They would be committed with ours.
            self._storage.delete(name)
        return names

    def _names(self) -> set[str]:
        return {entry.name for entry in self._storage.entries("")}


def refuse_overlap(uri: str, readings: Sequence[Reading]) -> None:
    for reading in readings:
        source, output = reading.source, comparable(uri)
        uris = reading.table.files or map(unquote, reading.table.rows.inputFiles())
        files = list(map(comparable, uris))
        is_inside = source.format != "table" and output.is_relative_to(comparable(source.path))
        if is_inside or any(file.is_relative_to(output) for file in files):
            raise InputError(
                f"The output '{uri.removeprefix('file:')}' overlaps the input '{source.path}'. "
                "Choose a place apart."
            )


def as_cell(field: T.StructField) -> Column:
    """A number, a truth value, a time or a text. Nested values are JSON."""
    value = column_named(field.name)
    if isinstance(field.dataType, T.ArrayType | T.MapType | T.StructType | T.VariantType):
        return F.to_json(value)
    if isinstance(field.dataType, T.BinaryType):
        return F.hex(value)
    return value if isinstance(field.dataType, _PLAIN) else F.make_valid_utf8(value.cast("string"))


def _as_safe_cell(field: T.StructField) -> Column:
    """With the apostrophes that `as_csv` adds."""
    value = as_cell(field)
    if not isinstance(field.dataType, _PLAIN):
        lead = F.when(value.rlike(FORMULA) & ~value.rlike(NUMBER), "'").otherwise("")
        value = F.concat(lead, F.regexp_replace(value, INNER_FORMULA, "$1'$2"))
    return value.alias(*guarded_names([field.name]))
