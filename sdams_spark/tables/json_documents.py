"""Finds the records in JSON that is not simply a record a line: arrays, and API responses."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sdams_spark.common.errors import InputError, listed
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.tables.columns import QUESTION_FIELD, SPEAKER_FIELD, names_a_text_column
from sdams_spark.text.transcripts import is_agent

_MAX_KEY_DEPTH = 6
_PARTS = re.compile(r"(?i)(messages|parts|answers|turns|transcript|utterances|threads?)$")
_REVIEWS = re.compile(r"(?i)(reviews|data|items|results|records|edges|hits|entry|entries)$")
_OF_A_TICKET = {"subject", "priority", "assignee", "assignee_id", "requester", "requester_id"}
_VISIBLE = re.compile(r"[^\s\ufeff\x1a]")


def records_in(text: str, options: ReadOptions, where: str) -> list[Any]:
    """The reviews in a JSON text: its top values, or those under the given or evident key."""
    documents, key = list(_documents(text, where)), options.records
    if key is None and (key := key_of_records(documents, options, where)) is None:
        return documents
    lists = _lists(documents)
    for found in [key] if key in lists else (each for each in lists if each.lower() == key.lower()):
        return lists[found]
    if not lists:
        raise InputError(f"'{where}' has no list of records under any key. Leave out --records.")
    raise InputError(f"'{where}' has no records under {key!r}, but under {listed(lists)}.")


def key_of_records(documents: Sequence[Any], options: ReadOptions, where: str) -> str | None:
    """The dotted key of the list that holds the reviews, or None if the documents are they."""
    is_lone = len(documents) == 1
    if not is_lone and _have_text(documents, options):
        return None
    lists = _lists(documents)
    keys = [key for key, records in lists.items() if _have_text(records, options)]
    # Replies lie inside reviews.
    keys = [key for key in keys if not any(key.startswith(f"{outer}.") for outer in keys)]
    # A conversation is one review, and so is a response to a survey.
    for key in keys:
        holder = max((each for each in lists if key.startswith(f"{each}.")), key=len, default=None)
        holders = lists.get(holder or "", documents)
        if (holder or not is_lone) and _are_parts(key, lists[key], holders):
            return holder
    if not keys and is_lone and not _have_text(documents, options):
        outermost = [key for key in lists if not any(key.startswith(f"{o}.") for o in lists)]
        keys = [key for key in outermost if lists[key]] or outermost[:1]  # A last page is empty.
    if len(keys) > 1:
        raise InputError(
            f"'{where}' has several lists that could be the reviews: {listed(keys)}. "
            f"Choose one, as in --records {keys[0]!r}."
        )
    return keys[0] if keys else None


def _are_parts(key: str, elements: Sequence[Any], holders: Sequence[Any]) -> bool:
    """Whether a list inside each of several records holds their messages or answers."""
    if _REVIEWS.search(key):
        return False
    strings = (each for element in elements[:1000] for each in _strings(element))
    return (
        bool(_PARTS.search(key))
        or any(isinstance(each, dict) and each.keys() & _OF_A_TICKET for each in holders)
        or any(
            (re.match("(?i)question|field", name) and QUESTION_FIELD.fullmatch(name))
            or (SPEAKER_FIELD.search(name) and is_agent(value) and len(value.split()) == 1)
            for name, value in strings
        )
    )


def _documents(text: str, where: str) -> Iterator[Any]:
    """Each value in the text, and each element of one that is an array."""
    decoder, end = json.JSONDecoder(strict=False), 0
    while start := _VISIBLE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except RecursionError as error:
            raise InputError(f"'{where}' has JSON that is nested too many levels deep.") from error
        except ValueError as error:
            kind = "a valid JSON array" if start[0] == "[" else "valid JSON"
            raise InputError(
                f"'{where}' is not {kind} ({error}). Check that it is whole."
            ) from error
        yield from value if isinstance(value, list) else [value]


def _lists(objects: Sequence[Any], depth: int = 1) -> dict[str, list[Any]]:
    """The lists of objects inside these, joined by their dotted keys."""
    lists: dict[str, list[Any]] = {}
    inner = defaultdict(list)
    for key, value in (item for each in objects if isinstance(each, dict) for item in each.items()):
        if isinstance(value, dict):
            inner[key].append(value)
        elif isinstance(value, list) and (not value or any(isinstance(v, dict) for v in value)):
            lists.setdefault(key, []).extend(value)
            inner[key] += value
    for key, values in inner.items() if depth < _MAX_KEY_DEPTH else ():
        lists |= {f"{key}.{under}": each for under, each in _lists(values, depth + 1).items()}
    return lists


def _have_text(records: Sequence[Any], options: ReadOptions) -> bool:
    keys = {key for each in records for key, _ in _strings(each)}
    return names_a_text_column(list(keys), options)


def _strings(record: Any, depth: int = 1) -> Iterator[tuple[str, str]]:
    """Each dotted key that has a string, and that string. Lists are not entered."""
    for key, value in record.items() if isinstance(record, dict) and depth < _MAX_KEY_DEPTH else ():
        if isinstance(value, str):
            yield key, value
        yield from ((f"{key}.{inner}", text) for inner, text in _strings(value, depth + 1))
