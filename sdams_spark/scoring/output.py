"""Writes a job's rows: as a folder of Spark's files, or as one CSV file or workbook."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.table import column_named, fields_of
from sdams_spark.settings.job import Settings
from sdams_spark.settings.sections import ScoreSettings
from sdams_spark.store.output_files import OutputFiles, comparable
from sdams_spark.store.storage import Storage
from sdams_spark.tables.spreadsheets import (
    FORMULA,
    INNER_FORMULA,
    MAX_CELL_CHARS,
    NUMBER,
    as_csv,
    as_xlsx,
    guarded_names,
)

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
MAX_ROWS, MAX_BYTES = 200_000, 200_000_000
PLACE = "\ufffeplace"
"""The struct by whose fields the rows are put in order. It is not written."""


class OutputFolder:
    """A folder of Spark's part files. Earlier ones go only once the new ones are whole."""

    def __init__(self, storage: Storage, settings: ScoreSettings) -> None:
        self._storage, self._settings = storage, settings
        self.name = storage.uri.removeprefix("file:")

    @contextmanager
    def writing(self, readings: Sequence[Reading]) -> Iterator[None]:
        """Afterwards the folder holds the new files, or on any failure the old ones."""
        _refuse_overlap(self._storage.uri, readings)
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


class OutputFile:
    """One file, for a person to open. Its rows pass through the driver, and it is written last."""

    def __init__(self, file: OutputFiles, is_workbook: bool) -> None:
        self._file, self._is_workbook, self._content = file, is_workbook, b""
        self.name = file.name

    @contextmanager
    def writing(self, readings: Sequence[Reading]) -> Iterator[None]:
        _refuse_overlap(self.name, readings)
        _refuse_too_many(readings)
        yield
        self._file.write(self._content)

    def write(self, frame: DataFrame) -> None:
        fields = [field for field in frame.schema if field.name != PLACE]
        cells = (_as_cell(field).alias(f"c{index}") for index, field in enumerate(fields))
        order = frame.select(f"{PLACE}.*").columns
        table = frame.select(*cells, f"{PLACE}.*").toArrow()
        table = table.sort_by([(key, "ascending") for key in order]).drop_columns(order)
        table = table.rename_columns([field.name for field in fields])
        if not self._is_workbook:
            self._content = as_csv(table, for_excel=True)
            return
        lengths = (pc.utf8_length(each) for each in table.columns if each.type == pa.string())
        if cut := sum(len(each.filter(pc.greater(each, MAX_CELL_CHARS))) for each in lengths):
            log.warning("%s cells were cut to Excel's %s characters", cut, f"{MAX_CELL_CHARS:,}")
        self._content = as_xlsx(table)


Output = OutputFolder | OutputFile
"""Where a job's table goes. Call `write` inside `writing`, with rows that have a `PLACE`."""


def open_output(location: str, open_storage: Callable[[str], Storage], job: Settings) -> Output:
    settings = job.score.model_copy(update={"overwrite": True}) if job.overwrite else job.score
    if not location.lower().endswith((".csv", ".xlsx")):
        return OutputFolder(open_storage(location), settings)
    format, is_workbook = settings.output_format, location.lower().endswith(".xlsx")
    if "output_format" in settings.model_fields_set and (is_workbook or format != "csv"):
        raise InputError(
            f"'{location}' names one file, and --output-format {format} is for a folder. "
            "Leave out the flag, or name a folder."
        )
    inputs = job.input_paths()
    file = OutputFiles.at(location, open_storage, inputs, settings.overwrite, is_recorded=False)
    return OutputFile(file, is_workbook)


def _refuse_too_many(readings: Sequence[Reading]) -> None:
    """It reads no further than the limit."""

    def sizes(reading: Reading) -> DataFrame:
        cells = (F.col(field).cast("string") for field in fields_of(reading.table.names))
        return reading.table.rows.select(F.octet_length(F.concat_ws(",", *cells)).alias("size"))

    first = reduce(DataFrame.union, map(sizes, readings)).limit(MAX_ROWS + 1)
    ((rows, size),) = first.agg(F.count("*"), F.sum("size")).collect()
    if rows > MAX_ROWS or (size or 0) > MAX_BYTES:
        raise InputError(
            f"One file can take {MAX_ROWS:,} rows and {MAX_BYTES:,} bytes, and the input has "
            "more. Name a folder with --output, and add --output-format csv."
        )


def _refuse_overlap(uri: str, readings: Sequence[Reading]) -> None:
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


def _as_cell(field: T.StructField) -> Column:
    """A number, a truth value, a time or a text. Nested values are JSON."""
    value = column_named(field.name)
    if isinstance(field.dataType, T.ArrayType | T.MapType | T.StructType | T.VariantType):
        return F.to_json(value)
    if isinstance(field.dataType, T.BinaryType):
        return F.hex(value)
    return value if isinstance(field.dataType, _PLAIN) else F.make_valid_utf8(value.cast("string"))


def _as_safe_cell(field: T.StructField) -> Column:
    """With the apostrophes that `as_csv` adds."""
    value = _as_cell(field)
    if not isinstance(field.dataType, _PLAIN):
        lead = F.when(value.rlike(FORMULA) & ~value.rlike(NUMBER), "'").otherwise("")
        value = F.concat(lead, F.regexp_replace(value, INNER_FORMULA, "$1'$2"))
    return value.alias(*guarded_names([field.name]))
