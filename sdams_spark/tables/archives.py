"""Chooses the members of a zip archive that hold the reviews."""

import re
import zipfile
from collections.abc import Collection, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import IO

from sdams_spark.common.errors import InputError, listed
from sdams_spark.common.progress import log
from sdams_spark.tables.files import File, extension_of, start_of
from sdams_spark.tables.workbooks import refuse_oversized

MAX_UNPACKED_BYTES, MAX_MEMBERS = 2_000_000_000, 1000
_HIDDEN = re.compile(r"(^|/)(\.|__MACOSX/|~\$|_(SUCCESS|started|committed|temporary|delta_log))")
_NOTES = re.compile(
    r"(?i)(^|/)((read[-_ ]?me[^/.]*|licen[cs]es?|citation)(\.txt|\.md)?|dataset-metadata\.json)$"
)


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


def _layout(file: File) -> tuple[str, ...]:
    extension = extension_of(file.name)
    return extension, *(file.lines[:1] if extension in ("csv", "tsv") else [])


def _choice(file: File, problem: str, names: Sequence[str]) -> InputError:
    return InputError(
        f"'{file.uri}' {problem}. Its files are {listed(names)}. Add a name or a pattern to the "
        f"path, as in '{file.uri.rpartition('/')[2]}/{names[0]}'."
    )
