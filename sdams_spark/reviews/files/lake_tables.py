"""Recognises Delta, Iceberg and Hudi tables, whose folders also hold the rows that were deleted."""

import posixpath
import re
from collections.abc import Iterable
from functools import partial
from itertools import chain, islice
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
    folders = {folder for uri in uris for folder in _folders_above(uri)}
    if not (kinds := _tables_among(spark, folders, _inner_path(uri_of(path)))):
        return None
    roots = sorted(kinds)
    kind = kinds[roots[0]]
    if kind != "Delta":
        raise InputError(
            f"'{roots[0]}' is an Apache {kind} table, whose files include deleted rows. Give its "
            f"name in Spark's catalog with --format table, on a Spark that has {kind}'s connector."
        )
    if len(roots) > 1 or _inner_path(uri_of(path)) != _inner_path(roots[0]):
        raise InputError(
            f"'{path}' has files of the Delta table '{roots[0]}', which include deleted rows. "
            "Give that table's own folder as an input."
        )
    return roots[0]


def _folders_above(uri: str) -> Iterable[str]:
    while _inner_path(uri) not in ("/", "."):
        uri = uri.rpartition("/")[0]
        yield uri


def _inner_path(uri: str) -> str:
    scheme = urlsplit(uri).scheme
    rest = uri[len(scheme) + 1 :] if scheme else uri
    return posixpath.normpath("/" + rest[2:].partition("/")[2] if rest[:2] == "//" else rest)


def _tables_among(spark: SparkSession, folders: set[str], input: str) -> dict[str, str]:
    """The kind of each of these folders that is a table."""
    found, patterns = [], set()
    for folder in folders:
        if path := local_path(f"{folder}/"):
            found += [
                f"file:{file}" for mark in _MARKS.values() for file in islice(path.glob(mark), 1)
            ]
        elif f"{input}/".startswith(f"{_inner_path(folder).rstrip('/')}/"):
            patterns.add(literal(folder))
        else:  # Partitions are many, and share a pattern. A table may be named as one is.
            patterns.add(re.sub("=[^/]*", "=*", literal(folder)))
    found += chain(*side_by_side(spark, partial(_marks_under, spark), patterns))
    marked = (file.rsplit("/", 2) for file in found)
    kinds = {mark.partition("/")[0]: kind for kind, mark in _MARKS.items()}
    inner = {_inner_path(folder): folder for folder in folders}
    return {
        inner[at]: kinds[name] for root, name, _ in marked if (at := _inner_path(root)) in inner
    }


def _marks_under(spark: SparkSession, pattern: str) -> list[str]:
    marks = "{" + ",".join(_MARKS.values()) + "}"
    try:
        return list(
            map(unquote, spark.read.format("binaryFile").load(f"{pattern}/{marks}").inputFiles())
        )
    except (AnalysisException, Py4JJavaError) as error:
        # Access to the folders above an input is often withheld.
        if re.search("PATH_NOT_FOUND|AccessDenied|AccessControl", str(error)):
            return []
        raise
