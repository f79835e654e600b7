"""Encodings to advise for a file that was refused. A file is never read by a guess."""

import re
from collections.abc import Sequence
from contextlib import suppress

from charset_normalizer import from_bytes

from sdams_spark.tables.files import File

_USUAL = (
    "windows-1252 windows-1250 windows-1251 windows-1254 windows-1256 windows-1258 mac-roman "
    "cp850 cp932 euc-jp gb18030 big5 cp949 koi8-r"
)
_MAX_BYTES, _GUESSED_BYTES, _ADVISED = 50_000_000, 50_000, 3


def encoding_cure(files: Sequence[File]) -> str:
    """The advice for files that hold too many undecodable bytes."""
    damaged = "the text was damaged before it was saved"
    allow = "--set read.max_undecodable_share=1"
    if not (fitting := fitting_encodings(files)):
        return f"It seems that {damaged}. To go on, add {allow}."
    flags = (f"--encoding {name}, which reads {seen!r}" for name, seen in fitting.items())
    return f"Give {', or '.join(flags)}. If {damaged}, add {allow}."


def fitting_encodings(files: Sequence[File]) -> dict[str, str]:
    """Those that decode every line, the likeliest first, each with some words as it reads them."""
    lines = [line for line in _first_bytes(files).splitlines() if not line.isascii()]
    is_mostly_utf8 = 2 * sum(_decodes(line, "utf-8") for line in lines) > len(lines)
    if not lines or (is_mostly_utf8 and files[0].encoding == "UTF-8"):
        return {}
    content = b"\n".join(lines)
    fitting = [name for name in _USUAL.split() if _decodes(content, name)]
    start = b"\n".join(lines[: 1 + _GUESSED_BYTES * len(lines) // len(content)])
    guessed = [name for name in fitting if from_bytes(start, cp_isolation=[name])]
    guessed.sort(key=lambda name: from_bytes(start, cp_isolation=[name])[0])
    # Detectors often take Windows-1252 for one of its rarer relatives.
    guessed.sort(key=lambda name: name != "windows-1252")
    found: dict[str, str] = {}
    for name in ["utf-8"] if _decodes(content, "utf-8") else guessed or fitting:
        words = re.findall(r"[^\0-\x40]*[^\0-\x7f][^\0-\x40]*", start.decode(name))
        found.setdefault(" ".join(dict.fromkeys(words))[:40], name)
    return {name: words for words, name in list(found.items())[:_ADVISED]}


def _first_bytes(files: Sequence[File]) -> bytes:
    content = b""
    for file in files:
        if not file.is_local:
            content += file.start + b"\n"
        elif len(content) < _MAX_BYTES:
            with file.open() as stream:
                content += stream.read(_MAX_BYTES) + b"\n"
    return content if len(content) < _MAX_BYTES else content[: content.rfind(b"\n", 0, -1)]


def _decodes(content: bytes, encoding: str) -> bool:
    with suppress(UnicodeError):
        content.decode(encoding)
        return True
    return False
