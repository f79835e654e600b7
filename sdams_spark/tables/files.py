"""A file or a member of a zip archive: what kind it is, and its bytes as text."""

import codecs
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import IO

import pyarrow as pa

from sdams_spark.common.errors import InputError, listed
from sdams_spark.common.progress import log

HEAD_LINES, HEAD_BYTES = 200, 300_000
MAX_UNPACKED_BYTES, MAX_MEMBERS = 2_000_000_000, 1000
_HIDDEN = re.compile(r"(^|/)(\.|__MACOSX/|~\$|_(SUCCESS|started|committed|temporary|delta_log))")
_NOTES = re.compile(
    r"(?i)(^|/)((read[-_ ]?me[^/.]*|licen[cs]es?|citation)(\.txt|\.md)?|dataset-metadata\.json)$"
)
WORKBOOK_EXTENSIONS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = (b"[Content_Types].xml", b"_rels/", b"xl/", b"docProps/", b"mimetypeapplication/")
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
    def is_packed(self) -> bool:
        return self.start.startswith((b"PK\x03\x04", b"PK\x05\x06", OLD_EXCEL))

    @property
    def is_workbook(self) -> bool:
        """By its name, or else by that of its first part."""
        is_evident = self.start.startswith(OLD_EXCEL) or self.start[30:].startswith(_WORKBOOK_PARTS)
        return self.is_packed and (is_evident or extension_of(self.name) in WORKBOOK_EXTENSIONS)

    @property
    def is_archive(self) -> bool:
        return extension_of(self.uri) == "zip" or (self.is_packed and not self.is_workbook)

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


def split_at_archive(path: str) -> tuple[str, str | None]:
    """`a.zip/train.csv` is the archive, and a name or a pattern inside it."""
    found = re.fullmatch(r"(?is)(.+?\.zip)/(.+)", path)
    return (found[1], found[2]) if found else (path, None)


def members_of(
    file: File, content: IO[bytes], wanted: str | None, extensions: Collection[str]
) -> list[File]:
    """Those that `wanted` matches, or else the data files, if they are parts of one table."""
    archive = zipfile.ZipFile(content)
    refuse_oversized(archive, MAX_UNPACKED_BYTES, file.uri)
    inside = {re.sub(r"^(\.?/)+", "", m.filename.replace("\\", "/")): m for m in archive.infolist()}
    names = sorted(name for name in inside if inside[name].file_size and not _HIDDEN.search(name))
    if not names:
        raise InputError(f"'{file.uri}' is empty.")
    if wanted is None:
        data = [name for name in names if not _NOTES.search(name)]
        chosen = [name for name in data if extension_of(name) in extensions]
        chosen = chosen or (data if len(data) == 1 else [])
    else:
        chosen = [name for name in names if name == wanted or fnmatchcase(name, wanted)]
    if not chosen:
        raise _choice(file, f"has no {repr(wanted) if wanted else 'file of a known format'}", names)
    if len(chosen) > MAX_MEMBERS:
        raise InputError(f"'{file.uri}' holds over {MAX_MEMBERS:,} files. Unpack it.")
    try:
        members = [
            replace(file, member=m.filename, size=m.file_size, start=start_of(archive.open(m)))
            for m in map(inside.__getitem__, chosen)
        ]
    except RuntimeError as error:  # A password, or a rare kind of compression.
        raise InputError(f"'{file.uri}' cannot be opened: {error}. Unpack it.") from error
    if wanted is None and len(set(map(_layout, members))) > 1:
        raise _choice(file, "holds several kinds of table", chosen)
    others = listed(name for name in names if name not in chosen)
    log.info("%s: reading %s%s", file.uri, listed(chosen), others and f", but not {others}")
    return members


def refuse_oversized(archive: zipfile.ZipFile, limit: int, where: str) -> None:
    if (size := sum(member.file_size for member in archive.infolist())) > limit:
        raise InputError(
            f"'{where}' unpacks to {size:,} bytes, and the limit is {limit:,}. "
            "Give its reviews as CSV files, which have no limit."
        )


def _layout(file: File) -> tuple[str, ...]:
    """What the parts of one table have in common: their extension, and any header."""
    extension = extension_of(file.name)
    return extension, *(file.lines[:1] if extension in ("csv", "tsv") else [])


def _choice(file: File, problem: str, names: Sequence[str]) -> InputError:
    return InputError(
        f"'{file.uri}' {problem}. Its files are {listed(names)}. Add a name or a pattern to the "
        f"path, as in '{file.uri.rpartition('/')[2]}/{names[0]}'."
    )
