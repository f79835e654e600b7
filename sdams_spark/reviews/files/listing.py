"""Finds an input's files and their first bytes, all through Spark, so that any URI works."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path
from urllib.parse import urlsplit

from pyspark.errors import AnalysisException
from pyspark.sql import Column, Row, SparkSession, Window
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.spark.threads import side_by_side
from sdams_spark.tables.charsets import decode, marked_encoding

HEAD_LINES, HEAD_LINE_BYTES = 200, 100_000
_SMALL_FILE_BYTES = 2_000_000
"""Below the least that Spark puts in one task, so such a file's lines stay in order."""
_FILES_PER_JOB = 200


@dataclass(frozen=True)
class File:
    """A file, or a `member` of the archive at `uri`. `start` has its first lines, cut short."""

    uri: str
    size: int
    start: bytes = b""
    stated_encoding: str = "UTF-8"
    member: str | None = None

    @property
    def name(self) -> str:
        return f"{self.uri}/{self.member}" if self.member else self.uri

    @property
    def encoding(self) -> str:
        return marked_encoding(self.start) or self.stated_encoding

    @cached_property
    def head(self) -> str:
        return decode(self.start, self.encoding, "replace")

    @property
    def lines(self) -> list[str]:
        """Those of `head` that are not blank."""
        return [line for line in re.split("[\r\n]", self.head) if line.strip()]


def extension_of(name: str) -> str:
    name = re.sub(r"\.(gz|bz2)$", "", name.rpartition("/")[2])
    return name.rpartition(".")[2].lower() if "." in name else ""


def list_files(spark: SparkSession, path: str) -> dict[str, int]:
    """The URI and size of each file under a path. Like Spark, it skips `_*` and `.*` files."""
    reader = spark.read.format("binaryFile").option("recursiveFileLookup", True)
    try:
        files = reader.load(spark_path(path)).select("path", "length").collect()
    except AnalysisException as error:
        if error.getCondition() != "PATH_NOT_FOUND":
            raise
        raise InputError(f"'{path}' does not exist. Check the path.") from error
    if not any(file.length for file in files):
        raise InputError(
            f"'{path}' is empty, or holds only files whose names start with '_' or '.', "
            "which Spark does not read."
        )
    return {file.path: file.length for file in sorted(files) if file.length}


def spark_path(path: str) -> str:
    """A local path made absolute, and escaped unless it is a glob. Others are left to Spark."""
    if urlsplit(path).scheme:
        return path
    local = Path(path).expanduser().absolute()
    if local.exists():
        return literal(f"file:{local}")
    return f"file:{local}" if re.search(r"[*?\[{]", path) and not Path(path).is_absolute() else path


def literal(uri: str) -> str:
    """The pattern that matches this URI alone."""
    return re.sub(r"([*?\[\]{}\\])", r"\\\1", uri)


def paths_of(files: Sequence[File]) -> list[str]:
    return list(dict.fromkeys(literal(file.uri) for file in files))


def file_of_row() -> Column:
    """The URI of the file from which a row is being read."""
    return F.url_decode(F.replace(F.col("_metadata.file_path"), F.lit("+"), F.lit("%2B")))


def read_starts(spark: SparkSession, sizes: Mapping[str, int], encoding: str) -> list[File]:
    """Each file with its first bytes. Small files share a job."""
    small = [uri for uri, size in sizes.items() if size < _SMALL_FILE_BYTES]
    groups = [small[at : at + _FILES_PER_JOB] for at in range(0, len(small), _FILES_PER_JOB)]
    groups += [[uri] for uri, size in sizes.items() if size >= _SMALL_FILE_BYTES]
    starts = dict(chain(*side_by_side(spark, lambda uris: list(_starts(spark, uris)), groups)))
    return [File(uri, size, starts.get(uri, b""), encoding) for uri, size in sizes.items()]


def _starts(spark: SparkSession, uris: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    def joined(rows: Iterator[Row] | list[Row]) -> bytes:
        return b"\n".join(row.line for row in rows)

    value = F.col("value").cast("binary")
    # An even number of bytes is cut, so that UTF-16 stays in step.
    line = F.substring(value, 1, HEAD_LINE_BYTES + F.octet_length(value) % 2).alias("line")
    lines = spark.read.text(list(map(literal, uris)), lineSep="\n")
    lines = lines.select(file_of_row().alias("file"), line)
    if len(uris) == 1:
        yield uris[0], joined(lines.take(HEAD_LINES))
        return
    number = F.row_number().over(Window.partitionBy("file").orderBy("order"))
    ordered = lines.withColumn("order", F.monotonically_increasing_id())
    first = ordered.withColumn("number", number).where(F.col("number") <= HEAD_LINES)
    for uri, rows in groupby(first.orderBy("file", "number").collect(), lambda row: row.file):
        yield uri, joined(rows)
