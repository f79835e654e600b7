"""A file or a member of an archive, and its bytes as text."""

import codecs
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import pyarrow as pa

from sdams_spark.common.errors import InputError

HEAD_LINES, HEAD_BYTES = 200, 300_000
_HADOOP_CODECS = (".zst", ".zstd", ".lz4", ".snappy", ".deflate", ".gzip")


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
    def is_local(self) -> bool:
        """Whether it can be opened without Spark."""
        return bool(local_path(self.uri)) and not self.uri.endswith(_HADOOP_CODECS)

    @property
    def encoding(self) -> str:
        """A byte-order mark overrules the one that was stated."""
        if self.start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "UTF-16"
        return "UTF-8" if self.start.startswith(codecs.BOM_UTF8) else self.stated_encoding

    @cached_property
    def head(self) -> str:
        return self.as_text(io.BytesIO(self.start)).read()

    @property
    def lines(self) -> list[str]:
        """Those of `head` that are not blank."""
        return [line for line in re.split("[\r\n]", self.head) if line.strip()]

    def as_text(self, stream: IO[bytes], newline: str = "") -> IO[str]:
        encoding = "utf-8-sig" if self.encoding == "UTF-8" else self.encoding
        return io.TextIOWrapper(stream, encoding, "replace", newline)

    @contextmanager
    def open(self, content: IO[bytes] | None = None) -> Iterator[IO[bytes]]:
        """Its bytes, unpacked. `content` is what lies at `uri`, if that is not local."""
        try:
            with ExitStack() as stack:
                stream = content or stack.enter_context(pa.input_stream(local_path(self.uri)))
                if self.member:
                    stream = stack.enter_context(zipfile.ZipFile(stream).open(self.member))
                yield stream
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(f"'{self.name}' is damaged or cut short. Save it again.") from error
        except OSError as error:
            cause = f"cannot be read: {error}" if error.errno else "is not a whole gzip or bz2 file"
            raise InputError(f"'{self.name}' {cause}. Download or save it again.") from error


def start_of(stream: IO[bytes]) -> bytes:
    return b"\n".join(stream.read(HEAD_BYTES).split(b"\n", HEAD_LINES)[:HEAD_LINES])


def local_path(uri: str) -> Path | None:
    path = Path(uri.removeprefix("file:"))
    return path if uri.startswith("file:") and path.exists() else None


def extension_of(name: str) -> str:
    name = re.sub(r"\.(gz|bz2)$", "", name.rpartition("/")[2])
    return name.rpartition(".")[2].lower() if "." in name else ""
