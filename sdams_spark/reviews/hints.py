"""Cures that name only the flags that would work on this table, with its own values."""

import math
import re

from pyspark.sql import types as T

from sdams_spark.reviews.table import MALFORMED, MAX_RECORD_BYTES, NO_TEXT, TOO_LARGE, Table

_ROWS, _MIN_WORDS = 100, 2.5
_WORD = re.compile(r"[\u3040-\u9fff]{2}|(?<!\S)[^\W\d_]+(?=[,.!?]*(?:\s|$))")
_DELIMITED = ("csv", "tsv")
_DECODED = ("parquet", "delta", "table", "excel")


def text_hint(table: Table) -> str:
    """How to name the text, for a table in which no column has a usual name for it."""
    names, nameable = table.field_names, {}
    for index, field in reversed(list(enumerate(table.fields))):  # A column's own name wins.
        if isinstance(field.kind, T.StringType) and field.name and names.count(field.name) == 1:
            nameable[field.path] = index
    strings = sorted(nameable.values())
    cells = table.rows.select(*(table.column(index).substr(1, 200) for index in strings))
    rows = [] if cells.isStreaming or not strings else cells.take(_ROWS)
    words = {}
    for index, values in zip(strings, zip(*rows, strict=True), strict=False):
        written = [value for value in values if value]
        different = sum(len(_WORD.findall(value)) for value in set(written))
        words[names[index]] = different / max(len(written), 1)
    wordy = sorted((name for name in words if words[name] >= _MIN_WORDS), key=lambda n: -words[n])
    hint = "Choose with --text-column"
    if wordy:
        hint += f" {wordy[0]!r}, which has the most words"
    if wordy[1:]:
        hint += f". Add --text-column {wordy[1]!r} to join that one too"
        hint += "; but name likes and dislikes with --liked-column and --disliked-column"
    if table.format in ("json", "jsonl"):
        for name, _, kind in table.fields:
            if isinstance(kind, T.ArrayType) and isinstance(kind.elementType, T.StructType):
                return f"{hint}. If the reviews are in {name!r}, add --records {name!r}."
    if table.format in (*_DELIMITED, "excel"):
        hint += ". If that is not the header, give --header-row, or --column-names if there is none"
    return hint + "."


def encoding_cure(format: str, encoding: str) -> str:
    damaged = "the text was damaged before it was saved"
    allow = "--set read.max_undecodable_share=1"
    if format in _DECODED or encoding != "UTF-8":
        return f"It seems that {damaged}. To go on, add {allow}."
    usual = "windows-1252 for Western Europe, windows-1251 for Russian or cp932 for Japanese"
    return f"Name its encoding, as in --encoding {usual}. If {damaged}, add {allow}."


def set_aside_cure(format: str, reason: str, share: float) -> str:
    if reason == MALFORMED and format in _DELIMITED:
        check = "Each row must have as many fields as the header; check --quoting and --header-row."
    else:
        check = {
            MALFORMED: "Check that it is whole, and check --format.",
            TOO_LARGE: f"A record may have up to {MAX_RECORD_BYTES:,} bytes.",
            NO_TEXT: "Check --text-column.",
        }.get(reason, "Check --domain-column.")
    if share == 1:
        return check
    enough = min(math.floor(100 * share) + 1, 100) / 100
    return f"{check} To go on without them, add --max-bad-share {enough:g}."
