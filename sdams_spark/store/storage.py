"""The few file operations that the driver needs, on any URI. A store never renames."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol
from urllib.parse import urlsplit
from uuid import uuid4

from pyarrow import fs

from sdams_spark.common.errors import InputError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Content = bytes | Iterable[bytes]


class Entry(NamedTuple):
    name: str
    size: int
    modified: float
    is_file: bool = True


class Storage(Protocol):
    """A folder. Paths are relative to it, and failures are `OSError`s."""

    uri: str
    """The folder as Spark knows it."""

    def read(self, path: str) -> bytes: ...

    def write(self, path: str, content: Content) -> None:
        """If pieces of content stop coming with an error, the file stays as it was."""

    def entries(self, folder: str) -> list[Entry]:
        """What is directly in the folder, by name; nothing if it does not exist."""

    def delete(self, path: str) -> None:
        """Remove a file or a whole folder, if it exists."""

    def move(self, path: str, target: str) -> None:
        """Put a file in another's place. Only on a local disk is that one step."""


def open_storage(location: str, session: Callable[[], "SparkSession"] | None) -> Storage:
    """A path with no scheme is local. Only another kind of URI can start Spark."""
    scheme = urlsplit(location).scheme
    if scheme in ("", "file"):
        path = fs.FileSystem.from_uri(location.replace(" ", "%20"))[1] if scheme else location
        folder = Path(path).expanduser().resolve()
        return ArrowStorage(fs.LocalFileSystem(), str(folder), f"file:{folder}")
    spark = session() if session else None
    if spark is not None and hasattr(spark, "_jvm"):
        return HadoopStorage(spark, location.rstrip("/"))
    try:
        filesystem, root = _arrow_filesystem(location.replace("s3a://", "s3://", 1))
    except (OSError, ValueError) as error:
        raise InputError(
            f"'{location}' cannot be opened without a classic Spark session: {error}. "
            "Use spark-submit, or a URI that pyarrow can open."
        ) from error
    return ArrowStorage(filesystem, root.rstrip("/"), location.rstrip("/"))


@contextmanager
def staged(spark: Any, path: str) -> Iterator[str]:
    """`path`, or a copy of that local file where YARN or Kubernetes stages a job's files."""
    file, conf = Path(path).expanduser(), spark.conf
    folder = conf.get("spark.kubernetes.file.upload.path", None)
    if conf.get("spark.master", None) == "yarn" and hasattr(spark, "_jvm"):
        home, context = conf.get("spark.yarn.stagingDir", None), spark.sparkContext
        home = f"{home}/{context.sparkUser()}" if home else "."
        folder = f"{home}/.sparkStaging/{context.applicationId}"
    if not folder or not file.is_file() or not hasattr(spark, "_jvm"):
        yield path
        return
    copy, name = HadoopStorage(spark, f"{folder}/{uuid4()}"), re.sub(r"[^\w.]", "-", file.name)
    try:
        copy.write(name, [file.read_bytes()])
        yield copy._files.makeQualified(copy._path(name)).toString()
    finally:
        copy.delete("")


def s3_options(spark: Any, uri: str) -> dict[str, str]:
    """The server and the credentials by which Spark's S3A reaches a URI, under AWS's names."""
    files = HadoopStorage(spark, uri)._files if hasattr(spark, "_jvm") else None
    if files is None or files.getClass().getSimpleName() != "S3AFileSystem":
        return {}
    conf, keys = files.getConf(), files.shareCredentials("sdams").resolveCredentials()
    server = conf.get("fs.s3a.endpoint")
    options = {
        "aws_endpoint_url": server and (server if "://" in server else f"https://{server}"),
        "aws_region": conf.get("fs.s3a.endpoint.region"),
        "aws_access_key_id": keys.accessKeyId(),
        "aws_secret_access_key": keys.secretAccessKey(),
        "aws_session_token": "Session" in keys.getClass().getName() and keys.sessionToken(),
    }
    return {name: value for name, value in options.items() if value}


def _arrow_filesystem(uri: str) -> tuple[fs.FileSystem, str]:
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    if endpoint and uri.startswith("s3://") and "?" not in uri:
        region = os.environ.get("AWS_REGION")  # From a URI, pyarrow would sign for its default.
        return fs.S3FileSystem(endpoint_override=endpoint, region=region), uri.removeprefix("s3://")
    return fs.FileSystem.from_uri(uri)


class ArrowStorage:
    """Local folders, and the URIs that pyarrow can open."""

    def __init__(self, filesystem: fs.FileSystem, root: str, uri: str) -> None:
        self._files, self._root, self.uri = filesystem, root, uri

    def read(self, path: str) -> bytes:
        with self._files.open_input_file(f"{self._root}/{path}") as file:
            return file.read()

    def write(self, path: str, content: Content) -> None:
        path = f"{self._root}/{path}"
        if self._files.type_name != "s3":  # It has no folders, and each would cost requests.
            self._files.create_dir(path.rpartition("/")[0])
        if isinstance(content, bytes):
            with self._files.open_output_stream(path, compression=None) as file:
                file.write(content)
            return
        with _gathered(content) as whole:
            fs.copy_files(whole, path, destination_filesystem=self._files)

    def entries(self, folder: str) -> list[Entry]:
        selector = fs.FileSelector(f"{self._root}/{folder}".rstrip("/"), allow_not_found=True)
        found = self._files.get_file_info(selector)
        return sorted(
            Entry(f.base_name, f.size or 0, (f.mtime_ns or 0) / 1e9, f.is_file) for f in found
        )

    def delete(self, path: str) -> None:
        info = self._files.get_file_info(f"{self._root}/{path}")
        with suppress(FileNotFoundError):  # Another job got there first.
            if info.type == fs.FileType.Directory:
                self._files.delete_dir(info.path)
            elif info.type == fs.FileType.File:
                self._files.delete_file(info.path)

    def move(self, path: str, target: str) -> None:
        self._files.move(f"{self._root}/{path}", f"{self._root}/{target}")


class HadoopStorage:
    """Whatever the cluster's Spark can reach, with its connectors and credentials."""

    def __init__(self, spark: Any, uri: str) -> None:
        self.uri = uri
        self._jvm = spark._jvm
        with _as_os_errors():
            self._files = self._path("").getFileSystem(spark._jsc.hadoopConfiguration())

    def read(self, path: str) -> bytes:
        with _as_os_errors():
            stream = self._files.open(self._path(path))
            try:
                return bytes(stream.readAllBytes())
            finally:
                stream.close()

    def write(self, path: str, content: Content) -> None:
        with _as_os_errors():
            if not isinstance(content, bytes):
                with _gathered(content) as whole:
                    source = self._jvm.org.apache.hadoop.fs.Path(f"file:{whole}")
                    self._files.copyFromLocalFile(False, True, source, self._path(path))
                return
            stream = self._files.create(self._path(path), True)
            try:
                stream.write(content)
            finally:
                stream.close()

    def entries(self, folder: str) -> list[Entry]:
        with suppress(FileNotFoundError), _as_os_errors():
            found = self._files.listStatus(self._path(folder))
            return sorted(
                Entry(f.getPath().getName(), f.getLen(), f.getModificationTime() / 1e3, f.isFile())
                for f in found
            )
        return []

    def delete(self, path: str) -> None:
        with _as_os_errors():
            self._files.delete(self._path(path), True)

    def move(self, path: str, target: str) -> None:
        with _as_os_errors():
            self._files.delete(self._path(target), False)
            if not self._files.rename(self._path(path), self._path(target)):
                raise OSError(f"'{path}' could not be renamed")

    def _path(self, path: str) -> Any:
        return self._jvm.org.apache.hadoop.fs.Path(f"{self.uri}/{path}")


@contextmanager
def _gathered(pieces: Iterable[bytes]) -> Iterator[str]:
    """A local file of them all. Closing a stream to S3 commits it, however little was written."""
    with NamedTemporaryFile(prefix="sdams-") as file:
        file.writelines(pieces)
        file.flush()
        yield file.name


@contextmanager
def _as_os_errors() -> Iterator[None]:
    from py4j.protocol import Py4JJavaError

    try:
        yield
    except Py4JJavaError as error:
        cause = error.java_exception.toString()
        raise (FileNotFoundError if "FileNotFound" in cause else OSError)(cause) from error
