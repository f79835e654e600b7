"""Recognises Delta, Iceberg and Hudi tables, whose folders also hold the rows that were deleted."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.listing import literal, uri_of
from sdams_spark.spark.threads import side_by_side
from sdams_spark.tables.files import local_path

_MARKS = {
    "Delta": "_delta_log/*.json",
    "Hudi": ".hoodie/hoodie.properties",
    "Iceberg": "metadata/*.metadata.json*",
}


def delta_root(spark: SparkSession, path: str, uris: Iterable[str]) -> str | None:
    """The URI of the Delta table that `path` is. It raises if the files lie in any other table."""
    folders = {_inner_path(folder): folder for uri in uris for folder in _folders_above(uri)}
    given = _inner_path(uri_of(path))
    # Each table's mark lies two levels down.
    marks = (file.rsplit("/", 2) for file in _marks_in(spark, folders, given))
    if not (
        found := {(at, name) for root, name, _ in marks if (at := _inner_path(root)) in folders}
    ):
        return None
    inner, name = min(found)
    root, kind = folders[inner], next(kind for kind in _MARKS if _MARKS[kind].startswith(name))
    if kind != "Delta":
        raise InputError(
            f"'{root}' is an Apache {kind} table, whose files include deleted rows. Give its "
            f"name in Spark's catalog with --format table, on a Spark that has {kind}'s connector."
        )
    if {at for at, _ in found} != {given}:
        raise InputError(
            f"'{path}' has files of the Delta table '{root}', which include deleted rows. "
            "Give that table's own folder as an input."
        )
    return root


def _folders_above(uri: str) -> Iterable[str]:
    while _inner_path(uri) not in ("/", "."):
        uri = uri.rpartition("/")[0]
        yield uri


def _inner_path(uri: str) -> str:
    scheme = urlsplit(uri).scheme
    rest = uri[len(scheme) + 1 :] if scheme else uri
    return posixpath.normpath("/" + rest[2:].partition("/")[2] if rest[:2] == "//" else rest)


def _marks_in(spark: SparkSession, folders: Mapping[str, str], given: str) -> Iterator[str]:
    def matching(pattern: str) -> list[str]:
        try:
            marks = ",".join(_MARKS.values())
            return spark.read.format("binaryFile").load(f"{pattern}/{{{marks}}}").inputFiles()
        except (AnalysisException, Py4JJavaError) as error:
            # Access to the folders above an input is often withheld.
            if re.search("PATH_NOT_FOUND|AccessDenied|AccessControl", str(error)):
                return []
            raise

    patterns = set()
    for inner, uri in folders.items():
        if path := local_path(f"{uri}/"):
            yield from (f"file:{f}" for mark in _MARKS.values() for f in islice(path.glob(mark), 1))
        else:  # Partitions are many, so they share a pattern. A table may be named as one is.
            is_above = PurePosixPath(given).is_relative_to(inner)
            patterns.add(literal(uri) if is_above else re.sub("=[^/]*", "=*", literal(uri)))
    yield from map(unquote, chain(*side_by_side(spark, matching, patterns)))
