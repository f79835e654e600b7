"""The few file operations that the driver needs, on any URI. A store never renames."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol
from urllib.parse import urlsplit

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
