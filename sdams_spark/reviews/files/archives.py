"""Chooses the members of a zip archive that hold the reviews."""

import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import groupby
from typing import IO

from pyspark.sql import SparkSession

from sdams_spark.common.errors import InputError, listed
from sdams_spark.common.progress import log
from sdams_spark.reviews.files.listing import HEAD_LINE_BYTES, HEAD_LINES, File, extension_of
from sdams_spark.reviews.files.packed import scan
from sdams_spark.tables.workbooks import refuse_oversized

MAX_UNPACKED_BYTES, MAX_MEMBERS = 2_000_000_000, 1000
_START_BYTES = 3 * HEAD_LINE_BYTES
_HIDDEN = re.compile(r"(^|/)([._]|~\$)")
_NOTES = re.compile(r"(?i)(^|/)(read[-_ ]?me|licen[cs]e|citation|dataset-metadata)[^/]*$")


def split_at_archive(path: str) -> tuple[str, str | None]:
    """`a.zip/train.csv` is the archive, and a name or a pattern inside it."""
    found = re.fullmatch(r"(?is)(.+?\.zip)/(.+)", path)
    return (found[1], found[2]) if found else (path, None)


def members_of(
    spark: SparkSession, archives: Sequence[File], wanted: str | None, extensions: Collection[str]
) -> list[File]:
    """Those that `wanted` matches, or else the data files, if they are parts of one table."""

    def starts(archive: File, content: IO[bytes]) -> Iterator[list[str]]:
        opened = zipfile.ZipFile(content)
        refuse_oversized(opened, MAX_UNPACKED_BYTES, archive.uri)
        for name in _chosen(opened, archive.uri, wanted, extensions):
            try:
                start = opened.open(name).read(_START_BYTES)
            except RuntimeError as error:  # A password, or a rare kind of compression.
                raise InputError(
                    f"'{archive.uri}' cannot be opened: {error}. Unpack it."
                ) from error
            yield [name, b"\n".join(start.split(b"\n")[:HEAD_LINES]).decode("latin-1")]

    by_uri, members = {archive.uri: archive for archive in archives}, []
    found = scan(spark, archives, starts, "array<string>").collect()
    for uri, rows in groupby(found, lambda row: row.file):
        own = [
            replace(by_uri[uri], member=name, start=start.encode("latin-1"))
            for (name, start), _ in rows
        ]
        names = [file.member or "" for file in own]
        if wanted is None and len(set(map(_layout, own))) > 1:
            raise _choice(uri, "holds several kinds of table", names)
        log.info("%s: reading %s", uri, listed(names))
        members += own
    return members


def _chosen(
    archive: zipfile.ZipFile, uri: str, wanted: str | None, extensions: Collection[str]
) -> list[str]:
    files = (each.filename for each in archive.infolist() if each.file_size)
    names = sorted(name for name in files if not _HIDDEN.search(name))
    if not names:
        raise InputError(f"'{uri}' is empty.")
    if wanted is None:
        data = [name for name in names if not _NOTES.search(name)]
        chosen = [name for name in data if extension_of(name) in extensions]
        chosen = chosen or (data if len(data) == 1 else [])
    else:
        chosen = [name for name in names if name == wanted or fnmatchcase(name, wanted)]
    if not chosen:
        raise _choice(uri, f"has no {repr(wanted) if wanted else 'file of a known format'}", names)
    if len(chosen) > MAX_MEMBERS:
        raise InputError(f"'{uri}' holds over {MAX_MEMBERS:,} files. Unpack it.")
    return chosen


def _layout(file: File) -> tuple[str, ...]:
    extension = extension_of(file.name)
    return extension, *(file.lines[:1] if extension in ("csv", "tsv") else [])


def _choice(uri: str, problem: str, names: Sequence[str]) -> InputError:
    return InputError(
        f"'{uri}' {problem}. Its files are {listed(names)}. Add a name or a pattern to the path, "
        f"as in '{uri.rpartition('/')[2]}/{names[0]}'."
    )
