"""Finds people's names, by lists of names, capitals and the words around them."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from sdams_spark.privacy.gazetteer import Gazetteer, gazetteer
from sdams_spark.privacy.spans import Span, cues

_CAPITALS = "".join(filter(str.isupper, map(chr, range(0x2000))))
_LETTER = r"[^\W\d_\u3000-\ud7af]"
_REST = rf"{_LETTER}*(?:(?:-|['\u2019](?!s\b|m\b|ll\b|ve\b|d\b|t\b|re\b)){_LETTER}+)*"
_WORD = re.compile(_LETTER + _REST)
_INTRODUCTION = re.compile(r"(?:([\w']+) )?([\w']+:?)[ ,:(\n-]*\Z")
_SIGNATURE = re.compile(r"(?:\n|[.!?] ?[-~\u2013\u2014]+) ?\Z")
_NEXT_WORD = re.compile(r",? (\w+)")
_HONORIFIC = re.compile(r"さん|様|さま|氏|先生|女士|小姐| ?(?:씨|님)")
_MAX_WORDS = 4


def find_people(text: str, language: str | None) -> Iterator[Span]:
    """They may overlap."""
    known = gazetteer(language)
    for run in _capitalised_run().finditer(text):
        if _may_hold_a_name(run[0], language) and not text[run.start() - 1 : run.start()].isalnum():
            yield from _in_run(text, list(_WORD.finditer(text, *run.span())), known)
    for word in _plain_given(language).intersection(text.split()):
        for pair in re.finditer(rf"(?<!\S){re.escape(word)} ({_WORD.pattern})", text):
            is_introduced = _is_introduced(text, pair.start())
            is_surname = pair[1] in known.family and pair[1] not in known.function_words
            if pair[0] in known.not_people or _follows_determiner(text, pair.start()):
                continue
            if (is_surname and (is_introduced or pair[1] not in known.everyday)) or (
                is_introduced and pair[1] not in known.dictionary
            ):
                yield Span(*pair.span(), "name")
    if not text.isascii():
        yield from _before_honorifics(text, known)


def is_name(word: str, known: Gazetteer) -> bool:
    """Whether a word in lower case is a name, with no context to go by."""
    is_listed = word in known.given or word in known.family
    return is_listed and len(word) > 2 and not (word in known.everyday or word in known.not_people)


def _in_run(text: str, matches: Sequence[re.Match[str]], known: Gazetteer) -> Iterator[Span]:
    """The names among words that all have capitals."""
    matches = [each for each in matches if not each[0].islower()]  # Without "van" or "de"
    words, at = [each[0].lower().replace("\u2019", "'") for each in matches], 0
    while at < len(words):
        start, rest = matches[at].start(), words[at:]
        length = _name_length(text, matches[at:], rest, known)
        if not length:
            at += 1
            continue
        end = matches[at + length - 1].end()
        is_a_thing = (
            text[start:end].lower() in known.not_people
            or (" ".join(words[max(at - 1, 0) : at + 1]) in known.not_people and at > 0)
            or (at > 0 and words[at - 1] in cues("before_places"))
            or rest[0] in cues("before_places")
            or not cues("after_places").isdisjoint(rest[1 : length + 1])
            or _follows_determiner(text, start)
        )
        if not is_a_thing:
            yield Span(start, end, "name")
        at += length


def _name_length(
    text: str, matches: Sequence[re.Match[str]], words: Sequence[str], known: Gazetteer
) -> int:
    """How many of these words, from the first, make a name."""
    first, start = words[0], matches[0].start()
    length = 1
    while length < min(len(words), _MAX_WORDS) and _may_be_surname(words[length], known):
        length += 1
    if (
        words[length - 1] in ("i", "a")
        and length > 1
        and text[matches[length - 1].end() :][:1] != "."
    ):
        length -= 1
    others = words[1:length]
    is_given = first.partition("-")[0] in known.given
    if first in cues("titles"):
        return 0
    if _has_title(text, start):
        is_listed = is_given or first in known.family
        return length if is_listed or first not in known.dictionary or len(first) == 1 else 0
    if first in known.everyday or len(first) == 1:
        is_common = any(word in known.common_family for word in others)
        is_rare = any(word not in known.dictionary and len(word) > 2 for word in others)
        if first in known.function_words or len(first) == 1:  # "Will Smith", and "J. Smith"
            is_initial = len(first) == 1 and text[start + 1 : start + 2] == "."
            return length if is_common and (is_initial or first in ("will", "may")) else 0
        is_full = first in known.common_given and (is_common or is_rare)
        return length if is_full or (is_given and others and _is_introduced(text, start)) else 0
    if others:
        is_listed = is_given or any(is_name(word, known) for word in others)
        if first in known.dictionary or (matches[0][0].isupper() and not is_given):
            return 0
        return (
            length if is_listed or _is_introduced(text, start) or _is_signed(text, matches) else 0
        )
    if not (is_given and is_name(first, known)) or (matches[0][0].isupper() and len(first) < 5):
        return 0
    following = _NEXT_WORD.match(text, matches[0].end())
    is_acting = following is not None and following[1] in cues("acts")
    return int(is_acting or _is_introduced(text, start) or _is_signed(text, matches))


def _may_be_surname(word: str, known: Gazetteer) -> bool:
    if len(word) == 1 or word in known.common_family:
        return True
    if word in known.function_words:
        return False
    return word in known.family or word not in known.dictionary


def _before(text: str, start: int) -> tuple[str, str]:
    """The last word before a place, and the last two."""
    found = _INTRODUCTION.search(text[max(start - 30, 0) : start].lower().replace("\u2019", "'"))
    return (found[2], f"{found[1]} {found[2]}") if found else ("", "")


def _is_introduced(text: str, start: int) -> bool:
    last, both = _before(text, start)
    return not cues("introductions").isdisjoint((last, last.rstrip(":"), both.rstrip(":")))


def _has_title(text: str, start: int) -> bool:
    title = re.search(r"(\w+)\.? ?\Z", text[max(start - 12, 0) : start])
    if title is None or title[1].lower() not in cues("titles"):
        return False
    return title[1].istitle() or title[1].lower() in ("mr", "mrs", "dr", "señor", "señora")


def _follows_determiner(text: str, start: int) -> bool:
    return text[start - 1 : start] == " " and (
        text[max(start - 8, 0) : start - 1].rpartition(" ")[2].lower() in cues("determiners")
    )


def _is_signed(text: str, matches: Sequence[re.Match[str]]) -> bool:
    start, rest = matches[0].start(), text[matches[-1].end() :][:2]
    return rest.strip(". ")[:1] in ("", "\n", ",") and bool(
        _SIGNATURE.search(text, max(start - 6, 0), start)
    )


def _before_honorifics(text: str, known: Gazetteer) -> Iterator[Span]:
    """In Chinese, Japanese and Korean: a family name, perhaps a given name, and an honorific."""
    for honorific in _HONORIFIC.finditer(text):
        end = honorific.start()
        for start in range(max(end - 5, 0), end):
            name = text[start:end]
            if any(name[:size] in known.family for size in (1, 2, 3)) and name >= "\u3400":
                yield Span(start, end, "name")
                break


@lru_cache(maxsize=100_000)
def _may_hold_a_name(run: str, language: str | None) -> bool:
    """Most runs are the first word of a sentence, and are dismissed here."""
    known = gazetteer(language)
    return any(
        word not in known.dictionary or word in known.family or word in known.common_given
        for word in _WORD.findall(run.lower())
        if word not in known.function_words
    )


@cache
def _plain_given(language: str | None) -> frozenset[str]:
    known = gazetteer(language)
    return frozenset(word for word in known.given if is_name(word, known))


@cache
def _capitalised_run() -> re.Pattern[str]:
    word, particle = f"[{_CAPITALS}]{_REST}", "|".join(sorted(cues("particles")))
    gap = rf"(?:[ \u00a0]|(?<=\b[{_CAPITALS}])\. ?)(?:(?:{particle})[ -]){{0,2}}"
    return re.compile(f"{word}(?:{gap}{word})*")
