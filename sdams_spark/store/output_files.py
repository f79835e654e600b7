"""The one rule for writing a user's files.

An input is never replaced. Any other file is replaced only if it is our own unchanged output, or
with `--overwrite`. A hidden record beside the output holds its checksums, as `sha256sum` writes
them, and that is how our own is known.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from shutil import copymode
from time import time
from urllib.parse import urlsplit

from sdams_spark.common.errors import InputError
from sdams_spark.store.storage import Content, Storage

_STAGED = re.compile(r"\.(.+)\.[0-9a-f]{8}\.partial")
_ABANDONED_SECONDS = 3600


class OutputFiles:
    """Files in one folder that are replaced as one. The first name is the one that people open.

    Make it before the work starts, since it refuses at once. `inputs` are the paths, patterns and
    URIs that the job reads. Without `is_recorded`, even our own output needs `overwrite`.
    """

    def __init__(
        self,
        folder: Storage,
        names: Sequence[str],
        inputs: Iterable[str] = (),
        overwrite: bool = False,
        is_recorded: bool = True,
    ) -> None:
        self._folder, self._names, self._overwrite = folder, names, overwrite
        self._record = f".{names[0]}.sha256" if is_recorded else ""
        self.name = self._path(names[0])
        for source in inputs:
            for name in names:
                refuse_input(self._path(name), source)
        with self._explained():
            self._own_checksums()

    @classmethod
    def at(
        cls,
        location: str,
        open_storage: Callable[[str], Storage],
        inputs: Iterable[str] = (),
        overwrite: bool = False,
        is_recorded: bool = True,
    ) -> "OutputFiles":
        """One file, by its path or URI. A link is followed."""
        if not urlsplit(location).scheme and (path := Path(location).expanduser()).is_symlink():
            location = str(path.resolve())
        folder, slash, name = location.rpartition("/")
        if name in ("", ".", ".."):
            raise InputError(f"'{location}' is a folder. Give the output a file's name.")
        storage = open_storage(folder or slash or str(Path.cwd()))
        return cls(storage, [name], inputs, overwrite, is_recorded)

    def read(self) -> bytes:
        """What the first file holds now; nothing if it does not exist."""
        with self._explained():
            exists = any(entry.name == self._names[0] for entry in self._folder.entries(""))
            return self._folder.read(self._names[0]) if exists else b""

    def write(self, *contents: Content) -> None:
        """A content for each name. Old and new files never stand side by side, even after a kill.

        All are written under hidden names first. Then the old ones go, from the first name on, and
        the new ones take their places, the first name last.
        """
        staged = {name: f".{name}.{token_hex(4)}.partial" for name in self._names}
        with self._explained():
            try:
                new = {
                    name: self._stage(staged[name], content)
                    for name, content in zip(self._names, contents, strict=True)
                }
                old = self._own_checksums()  # A file may have been edited while the job ran.
                self._write_record(old, new)
                for name in old if self._folder.uri.startswith("file:") else ():
                    copymode(self._path(name), self._path(staged[name]))
                for name in old if len(self._names) > 1 else ():
                    self._folder.delete(name)
                for name in reversed(self._names):
                    self._folder.move(staged[name], name)
            except BaseException:
                with suppress(OSError):
                    for name in staged.values():
                        self._folder.delete(name)
                raise
            self._write_record(new)
            for entry in self._folder.entries(""):
                left = _STAGED.fullmatch(entry.name)
                if left and left[1] in staged and entry.modified < time() - _ABANDONED_SECONDS:
                    self._folder.delete(entry.name)

    def _own_checksums(self) -> dict[str, str]:
        """Of the files that exist. It raises if one may not be replaced."""
        entries = {entry.name: entry for entry in self._folder.entries("")}
        record = self._folder.read(self._record) if self._record in entries else b""
        lines, checksums = record.decode(errors="replace").splitlines(), {}
        for name in filter(entries.__contains__, self._names):
            if not entries[name].is_file:
                raise InputError(f"'{self._path(name)}' cannot be written, as it is not a file.")
            is_listed = any(line.endswith(f"  {name}") for line in lines)
            checksums[name] = sha256(self._folder.read(name)).hexdigest() if is_listed else ""
            if not self._overwrite and f"{checksums[name]}  {name}" not in lines:
                why = "has changed since sdams wrote it" if is_listed else "already exists"
                raise InputError(
                    f"'{self._path(name)}' {why}. Choose another --output, or add --overwrite to "
                    "replace it."
                )
        return checksums

    def _stage(self, name: str, content: Content) -> str:
        checksum = sha256()

        def pieces() -> Iterator[bytes]:
            for piece in [content] if isinstance(content, bytes) else content:
                checksum.update(piece)
                yield piece

        self._folder.write(name, pieces())
        return checksum.hexdigest()

    def _write_record(self, *versions: Mapping[str, str]) -> None:
        lines = (f"{sum}  {name}\n" for each in versions for name, sum in each.items() if sum)
        if self._record:
            self._folder.write(self._record, "".join(lines).encode())

    def _path(self, name: str) -> str:
        return f"{self._folder.uri.removeprefix('file:').rstrip('/')}/{name}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"'{self.name}' cannot be written: {error}") from error


def refuse_input(output: str, source: str) -> None:
    """Raise if the output is this input, or if the input's folder or pattern would take it in."""
    written, given = comparable(output), comparable(source)
    is_local = written.is_absolute()
    if _matches(written, given) and (given.is_file() or (not is_local and written == given)):
        raise InputError(f"'{source}' is an input, and would be replaced. Choose another --output.")
    if written != given and any(_matches(each, given) for each in _reached_from(written)):
        raise InputError(
            f"The input '{source}' would take in '{output}'. Choose an --output outside it."
        )


def comparable(location: str) -> Path:
    """Equal for two spellings of one place. It is absolute only if the place is local."""
    scheme = urlsplit(location).scheme
    if scheme in ("", "file"):
        return Path(location.removeprefix("file:")).expanduser().resolve()
    return Path(location.replace("s3a://", "s3://", 1))


def _matches(path: Path, pattern: Path) -> bool:
    if pattern.exists():
        return path.exists() and path.samefile(pattern)
    parts = zip(path.parts, pattern.parts, strict=False)
    return len(path.parts) == len(pattern.parts) and all(fnmatchcase(*pair) for pair in parts)


def _reached_from(path: Path) -> list[Path]:
    """It, and the folders from which Spark reaches it: not past a name with a leading _ or dot."""
    places = [path, *path.parents]
    hidden = (at for at, each in enumerate(places) if each.name.startswith(("_", ".")))
    return places[: next(hidden, len(places)) + 1]
