"""Tells what each of an input's files is, and hands it to that format's reader."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.contents import gather
from sdams_spark.reviews.files.lake_tables import delta_root
from sdams_spark.reviews.files.listing import FileChoice, list_files, with_starts
from sdams_spark.reviews.formats.fixed import read_blitzer, read_fasttext, read_parquet, read_text
from sdams_spark.reviews.formats.grids import delimited_grid, read_delimited, read_workbooks
from sdams_spark.reviews.formats.json_records import read_json
from sdams_spark.reviews.table import Table
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.columns import names_a_text_column
from sdams_spark.tables.files import (
    HEAD_LINES,
    WORKBOOK_EXTENSIONS,
    File,
    extension_of,
    members_of,
    split_at_archive,
)


@dataclass(frozen=True)
class Reader:
    """`read` gets files of one encoding, and gives a table for each set of columns among them."""

    read: Callable[[SparkSession, Sequence[File], Input], list[Table]]
    extensions: tuple[str, ...] = ()
    starts: tuple[str, ...] = ()
    """How such a file begins, for one whose name does not tell."""
    is_text: bool = True


READERS = {
    "csv": Reader(read_delimited, ("csv",)),
    "tsv": Reader(read_delimited, ("tsv", "tab")),
    "json": Reader(read_json, ("json",)),
    "jsonl": Reader(read_json, ("jsonl", "ndjson"), ('{"',)),
    "excel": Reader(read_workbooks, WORKBOOK_EXTENSIONS, is_text=False),
    "parquet": Reader(read_parquet, ("parquet", "pq"), ("PAR1",), is_text=False),
    "blitzer": Reader(read_blitzer, ("review",), ("<review>",)),
    "fasttext": Reader(read_fasttext, starts=("__label__",)),
    "text": Reader(read_text),
}
_BY_EXTENSION = {each: name for name, reader in READERS.items() for each in reader.extensions}
_NEVER_IN_A_LAKE = {*_BY_EXTENSION, "txt", "zip"} - {*READERS["parquet"].extensions}
_OTHER_ARCHIVES = ("tar", "tgz", "7z", "rar", "xz")


def read_tables(spark: SparkSession, source: Input, keep: FileChoice = list) -> list[Table]:
    """One table for each format, and for each header, among the input's files."""
    if source.format == "table":
        return [Table.of_frame("table", spark.read.table(source.path), F.lit(source.path))]
    path, member = split_at_archive(source.path)
    listed = list_files(spark, path, source.encoding)
    suspects = [file.uri for file in listed if extension_of(file.uri) not in _NEVER_IN_A_LAKE]
    if root := delta_root(spark, path, suspects):
        from sdams_spark.reviews.formats.delta import read_delta

        return [read_delta(spark, root, keep)]
    kept = set(keep([file.uri for file in listed]))
    listed = [file for file in listed if file.uri in kept]
    groups = defaultdict(list)
    for file in _files(spark, listed, member, source):
        if format := _format_of(file, source):
            groups[format, file.encoding, file.member is None].append(file)
    if not groups:
        raise InputError(f"'{source.path}' is empty: it has only blank lines.")
    uris = [file.uri for file in listed]
    return [
        replace(table, files=uris, contents=files if READERS[format].is_text else ())
        for (format, *_), files in groups.items()
        for table in READERS[format].read(spark, files, source)
    ]


def _files(
    spark: SparkSession, listed: list[File], member: str | None, source: Input
) -> list[File]:
    """The files and archive members, each with its first bytes unless its name says enough."""
    parquet = [file for file in listed if _named_format(file.uri, source) == "parquet"]
    others = with_starts(spark, [f for f in listed if _named_format(f.uri, source) != "parquet"])
    choose = partial(members_of, wanted=member, extensions={*_BY_EXTENSION, "txt"})
    members = gather(spark, [file for file in others if file.is_archive], choose)
    return [*parquet, *(file for file in others if not file.is_archive), *chain(*members)]


def _named_format(name: str, source: Input) -> str | None:
    return source.format or _BY_EXTENSION.get(extension_of(name))


def _format_of(file: File, source: Input) -> str | None:
    """None for a file that is blank."""
    if file.is_workbook:
        return "excel"
    if extension_of(file.name) in _OTHER_ARCHIVES or file.start.startswith((b"\x1f\x8b", b"PK\3")):
        raise InputError(
            f"'{file.name}' is an archive that cannot be read. Unpack it. Zip archives are read, "
            "and so are gzip files whose names end in .gz, but not one inside another."
        )
    format = _named_format(file.name, source)
    if format and not READERS[format].is_text:
        return format
    if not file.lines:
        if file.head.count("\n") < HEAD_LINES - 1:
            return None
        raise InputError(f"'{file.name}' starts with {HEAD_LINES} blank lines. Remove them.")
    format = format or _format_by_content(file, source)
    if READERS[format].is_text and file.lines[0].count("\0") > len(file.lines[0]) / 4:
        order = "be" if file.start.startswith(b"\0") else "le"
        raise InputError(
            f"'{file.name}' is not {file.encoding} text. Try --encoding utf-16-{order}."
        )
    return format


def _format_by_content(file: File, source: Input) -> str:
    for name, reader in READERS.items():
        if file.lines[0].lstrip().startswith(reader.starts):
            return name
    if re.match(r'\s*(\[\s*)?\{\s*"', file.head):
        return "json"
    header = delimited_grid(file, source).header.names
    if source.column_names or (len(header) > 1 and names_a_text_column(header, source)):
        return "tsv"
    is_plain = extension_of(file.name) in ("txt", "text", "")
    if is_plain and not all("\t" in line for line in file.lines):
        return "text"
    raise InputError(
        f"The format of '{file.name}' is not clear from its name and first lines. Name it with "
        "--format, or leave the file out. For a table with no header, add --column-names."
    )
