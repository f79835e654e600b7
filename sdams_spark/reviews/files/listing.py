"""Finds an input's files and their first bytes. Only what is not local costs a Spark job."""

import io
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

from pyarrow import fs
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.spark.threads import side_by_side
from sdams_spark.tables.files import HEAD_BYTES, HEAD_LINES, File, local_path, start_of

FileChoice = Callable[[Sequence[str]], list[str]]
"""From the URIs of an input's files to those that are to be read."""
_SMALL_FILE_BYTES, _FILES_PER_JOB = 2_000_000, 200
_SKIPPED = re.compile(r"/(\.|_[^=/]*(/|$))|\._COPYING_$")


def list_files(spark: SparkSession, path: str, encoding: str) -> list[File]:
    """The files under a path. Like Spark, it skips `_*` and `.*`; and Excel's lock files."""
    if local := local_path(uri := uri_of(path)):
        sizes = _local_sizes(Path(os.path.normpath(local)))
    else:
        reader = spark.read.format("binaryFile").option("recursiveFileLookup", True)
        sizes = dict(map(tuple, reader.load(uri).select("path", "length").collect()))
    files = [File(uri, size, b"", encoding) for uri, size in sorted(sizes.items()) if size]
    if not (files := [file for file in files if "/~$" not in file.uri]):
        raise InputError(
            f"'{path}' is empty, or holds only files whose names start with '_' or '.', "
            "which Spark does not read."
        )
    return files


def _local_sizes(path: Path) -> dict[str, int]:
    top = path if path.is_dir() else path.parent
    wanted = fs.FileSelector(str(path), recursive=True) if path.is_dir() else [str(path)]
    try:
        found = fs.LocalFileSystem().get_file_info(wanted)
    except OSError as error:
        raise InputError(f"'{path}' cannot be read: {error}") from error
    kept = (each for each in found if not _SKIPPED.search(f"/{Path(each.path).relative_to(top)}"))
    return {f"file:{each.path}": each.size for each in kept if each.is_file}


def uri_of(path: str) -> str:
    """A local path or pattern made absolute. Others are left to Spark's default file system."""
    if urlsplit(path).scheme:
        return path
    local = Path(path).expanduser().absolute()
    is_relative_glob = re.search(r"[*?\[{]", path) and not Path(path).is_absolute()
    return f"file:{local}" if local.exists() or is_relative_glob else path


def literal(uri: str) -> str:
    """The pattern that matches this URI alone."""
    return re.sub(r"([*?\[\]{}\\])", r"\\\1", uri)


def paths_of(files: Sequence[File]) -> list[str]:
    return list(dict.fromkeys(literal(file.uri) for file in files))


def file_of_row() -> Column:
    """The URI of the file from which a row is being read."""
    return F.url_decode(F.replace(F.col("_metadata.file_path"), F.lit("+"), F.lit("%2B")))


def with_starts(spark: SparkSession, files: Sequence[File]) -> list[File]:
    """Small files that are not local share a job."""

    def read(group: Sequence[File]) -> list[tuple[str, bytes]]:
        if group[0].is_local:
            with group[0].open() as stream:
                return [(group[0].uri, start_of(stream))]
        is_whole = group[0].size < _SMALL_FILE_BYTES
        texts = spark.read.text(paths_of(group), wholetext=is_whole, lineSep="\n")
        rows = texts.select(file_of_row(), F.col("value").cast("binary").substr(1, HEAD_BYTES))
        if is_whole:
            return [(uri, start_of(io.BytesIO(start))) for uri, start in rows.collect()]
        lines = b"\n".join(line for _, line in rows.take(HEAD_LINES))
        return [(group[0].uri, start_of(io.BytesIO(lines)))]

    far = [file for file in files if not file.is_local]
    small = [file for file in far if file.size < _SMALL_FILE_BYTES]
    groups = [small[at : at + _FILES_PER_JOB] for at in range(0, len(small), _FILES_PER_JOB)]
    groups += [[file] for file in far if file.size >= _SMALL_FILE_BYTES]
    near = (read([file]) for file in files if file.is_local)
    starts = dict(chain(*near, *side_by_side(spark, read, groups)))
    return [replace(file, start=starts.get(file.uri, b"")) for file in files]
