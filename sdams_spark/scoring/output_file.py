"""Results as one CSV file or workbook, for a person to open. They pass through the driver."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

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
from sdams_spark.store.output_files import OutputFiles
from sdams_spark.store.storage import Storage
from sdams_spark.tables.spreadsheets import MAX_CELL_CHARS, as_csv, as_xlsx

MAX_ROWS, MAX_BYTES = 200_000, 200_000_000


class OutputFile:
    """It is written only once all of its content is ready."""

    def __init__(self, file: OutputFiles, is_workbook: bool) -> None:
        self._file, self._is_workbook, self._content = file, is_workbook, b""
        self.name = file.name

    @contextmanager
    def writing(self, readings: Sequence[Reading]) -> Iterator[None]:
        refuse_overlap(self.name, readings)
        _refuse_too_many(readings)
        yield
        self._file.write(self._content)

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
