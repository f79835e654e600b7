"""Tells what each of an input's files is, and hands it to that format's reader."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews import json_records, line_formats
from sdams_spark.reviews.columns import names_a_text_column
from sdams_spark.reviews.delimited import Dialect, find_dialect, read_delimited
from sdams_spark.reviews.files import file_of_row, list_files, literal, read_heads, spark_path
from sdams_spark.reviews.table import Table
from sdams_spark.settings.inputs import Input

_BY_EXTENSION = {
    "csv": "csv",
    "tsv": "tsv",
    "tab": "tsv",
    "json": "json",
    "jsonl": "json",
    "ndjson": "json",
    "parquet": "parquet",
    "pq": "parquet",
    "review": "blitzer",
}
_BY_START = {"PAR1": "parquet", "<review>": "blitzer", "__label__": "fasttext", '{"': "json"}
_ARCHIVES = {"zip", "tar", "tgz", "7z", "rar", "xz", "xlsx", "xls", "ods"}
_READERS = {
    "json": json_records.read_json_arrays,
    "jsonl": json_records.read_json_lines,
    "blitzer": line_formats.read_blitzer,
    "fasttext": line_formats.read_fasttext,
    "text": line_formats.read_text,
}


def read_tables(spark: SparkSession, source: Input) -> list[Table]:
    """One table for each format, and for each header, among the input's files."""
    if source.format == "table":
        return [Table.of_frame("table", spark.read.table(source.path), F.lit(source.path))]
    groups: dict[str | Dialect, list[str]] = defaultdict(list)
    for file, kind in _kinds(spark, source):
        groups[kind].append(file)
    if not groups:
        raise InputError(f"'{source.path}' is empty: it has only blank lines.")
    return [_read(spark, files, kind, source) for kind, files in groups.items()]


def _read(spark: SparkSession, files: Sequence[str], kind: str | Dialect, source: Input) -> Table:
    if isinstance(kind, Dialect):
        return read_delimited(spark, files, kind, source)
    if kind != "parquet":
        return _READERS[kind](spark, files, source.encoding)
    reader = spark.read.option("mergeSchema", True)
    base = spark_path(source.path).rstrip("/")
    if not re.search(r"[*?\[{]", base) and re.search("=.*/", files[0].partition(base[-60:])[2]):
        reader = reader.option("basePath", base)  # Folders such as domain=books become columns.
    return Table.of_frame("parquet", reader.parquet(*map(literal, files)), file_of_row())


def _kinds(spark: SparkSession, source: Input) -> Iterator[tuple[str, str | Dialect]]:
    """Each file that is not blank, with its format, or with its dialect if it is delimited."""
    unclear = {}
    for file, size in list_files(spark, source.path).items():
        if _extension(file) in _ARCHIVES:
            raise _archive(file)
        if (source.format or _BY_EXTENSION.get(_extension(file))) == "parquet":
            yield file, "parquet"
        else:
            unclear[file] = size
    for file, head in read_heads(spark, unclear, source.encoding):
        if head:
            yield file, _kind_of(file, head, source)


def _extension(file: str) -> str:
    name = re.sub(r"\.(gz|bz2)$", "", file.rpartition("/")[2])
    return name.rpartition(".")[2].lower() if "." in name else ""


def _archive(file: str) -> InputError:
    return InputError(
        f"'{file}' is an archive or a spreadsheet. Unpack it, or save it as CSV. "
        "Gzip files are read as they are, if their names end in .gz."
    )


def _kind_of(file: str, head: Sequence[str], source: Input) -> str | Dialect:
    if head[0].startswith(("PK\x03\x04", "\x1f")):
        raise _archive(file)
    extension = _extension(file)
    format = source.format or _BY_EXTENSION.get(extension)
    format = format or _format_by_content(file, extension, head, source)
    if format != "parquet" and head[0].count("\0") > len(head[0]) / 4:
        raise InputError(f"'{file}' is not {source.encoding} text. Try --encoding utf-16.")
    if format in ("json", "jsonl"):
        return "json" if head[0].lstrip().startswith("[") else "jsonl"
    return find_dialect(head, format, source) if format in ("csv", "tsv") else format


def _format_by_content(file: str, extension: str, head: Sequence[str], source: Input) -> str:
    for start, format in _BY_START.items():
        if head[0].lstrip().startswith(start):
            return format
    header = find_dialect(head, "tsv", source).names
    if source.column_names or (len(header) > 1 and names_a_text_column(header, source)):
        return "tsv"
    if extension in ("txt", "text", "") and not all("\t" in line for line in head):
        return "text"
    raise InputError(
        f"The format of '{file}' is not clear from its name and first lines. Name it with "
        "--format, or leave the file out. For a table with no header, add --column-names."
    )
