"""Recognises Delta, Iceberg and Hudi tables, whose folders also hold the rows that were deleted."""

import posixpath
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.listing import literal
from sdams_spark.spark.threads import side_by_side

_MARKS = {
    "Delta": "_delta_log/*.json",
    "Hudi": ".hoodie/hoodie.properties",
    "Iceberg": "metadata/*.metadata.json*",
}


def delta_root(spark: SparkSession, path: str, uris: Iterable[str]) -> str | None:
    """The URI of the Delta table that `path` is. It raises if the files lie in any other table."""
    folders = sorted({folder for uri in uris for folder in _folders_above(uri)})
    anything = "{" + ",".join(_MARKS.values()) + "}"
    found = side_by_side(spark, lambda folder: _holds(spark, folder, anything), folders)
    roots = [folder for folder, is_table in zip(folders, found, strict=True) if is_table]
    if not roots:
        return None
    kind = next(kind for kind, mark in _MARKS.items() if _holds(spark, roots[0], mark))
    if kind != "Delta":
        raise InputError(
            f"'{roots[0]}' is an Apache {kind} table, whose files include deleted rows. Give its "
            f"name in Spark's catalog with --format table, on a Spark that has {kind}'s connector."
        )
    local = path if urlsplit(path).scheme else str(Path(path).expanduser().absolute())
    if len(roots) > 1 or _inner_path(local) != _inner_path(roots[0]):
        raise InputError(
            f"'{path}' has files of the Delta table '{roots[0]}', which include deleted rows. "
            "Give that table's own folder as an input."
        )
    return roots[0]


def _folders_above(uri: str) -> Iterable[str]:
    while _inner_path(uri) not in ("/", "."):
        uri = uri.rpartition("/")[0]
        if "=" not in uri.rpartition("/")[2]:  # A partition is no table, and there are many.
            yield uri


def _inner_path(uri: str) -> str:
    scheme = urlsplit(uri).scheme
    rest = uri[len(scheme) + 1 :] if scheme else uri
    return posixpath.normpath("/" + rest[2:].partition("/")[2] if rest[:2] == "//" else rest)


def _holds(spark: SparkSession, folder: str, pattern: str) -> bool:
    try:
        return bool(spark.read.format("binaryFile").load(f"{literal(folder)}/{pattern}").columns)
    except (AnalysisException, Py4JJavaError) as error:
        # Access to the folders above an input is often withheld.
        if any(
            cause in str(error) for cause in ("PATH_NOT_FOUND", "AccessDenied", "AccessControl")
        ):
            return False
        raise
