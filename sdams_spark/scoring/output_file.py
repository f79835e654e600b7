"""Results as one CSV file or workbook, for a person to open. They pass through the driver."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.table import fields_of
from sdams_spark.scoring.output_folder import PLACE, OutputFolder, as_cell, refuse_overlap
from sdams_spark.settings.job import Settings
from sdams_spark.settings.score import ScoreSettings
from sdams_spark.store.storage import Storage
from sdams_spark.tables.spreadsheets import MAX_CELL_CHARS, as_csv, as_xlsx

MAX_ROWS, MAX_BYTES = 200_000, 200_000_000


class OutputFile:
    """It is written only once all of its content is ready."""

    def __init__(
        self, location: str, open_storage: Callable[[str], Storage], settings: ScoreSettings
    ) -> None:
        folder, slash, self._file = location.rpartition("/")
        self._storage = open_storage(folder or slash or str(Path.cwd()))
        self._uri = f"{self._storage.uri.rstrip('/')}/{self._file}"
        self._settings, self._content = settings, b""
        self._is_workbook = location.lower().endswith(".xlsx")
        self.name = self._uri.removeprefix("file:")
        format = settings.output_format
        if "output_format" in settings.model_fields_set and (self._is_workbook or format != "csv"):
            raise InputError(
                f"'{location}' names one file, and --output-format {format} is for a folder. "
                "Leave out the flag, or name a folder."
            )

    @contextmanager
    def writing(self, readings: Sequence[Reading]) -> Iterator[None]:
        refuse_overlap(self._uri, readings)
        try:
            exists = any(entry.name == self._file for entry in self._storage.entries(""))
        except OSError as error:
            raise self._unwritable(error) from error
        if exists and not self._settings.overwrite:
            raise InputError(f"'{self.name}' already exists. Add --overwrite to replace it.")
        _refuse_too_many(readings)
        yield
        try:
            self._storage.write(self._file, self._content)
        except OSError as error:
            raise self._unwritable(error) from error

    def write(self, frame: DataFrame) -> None:
        fields = [field for field in frame.schema if field.name != PLACE]
        cells = (as_cell(field).alias(f"c{index}") for index, field in enumerate(fields))
        order = frame.select(f"{PLACE}.*").columns
        table = frame.select(*cells, f"{PLACE}.*").toArrow()
        table = table.sort_by([(key, "ascending") for key in order]).drop_columns(order)
        table = table.rename_columns([field.name for field in fields])
        if not self._is_workbook:
            self._content = as_csv(table, for_excel=True)
            return
        texts = (column for column in table.columns if pa.types.is_string(column.type))
        if cut := sum(
            len(pc.filter(c, pc.greater(pc.utf8_length(c), MAX_CELL_CHARS))) for c in texts
        ):
            log.warning("%s cells were cut to Excel's %s characters", cut, f"{MAX_CELL_CHARS:,}")
        self._content = as_xlsx(table)

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(
            f"'{self.name}' cannot be written: {error}. If a folder is meant, end it with a slash."
        )


Output = OutputFolder | OutputFile
"""Where a job's table goes. Call `write` inside `writing`, with rows that have a `PLACE`."""


def open_output(location: str, open_storage: Callable[[str], Storage], job: Settings) -> Output:
    settings = job.score.model_copy(update={"overwrite": True}) if job.overwrite else job.score
    if location.lower().endswith((".csv", ".xlsx")):
        return OutputFile(location, open_storage, settings)
    return OutputFolder(open_storage(location), settings)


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
