"""Finds people's names, by lists of names, by capitals, and by the words around them."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache, lru_cache

from sdams_spark.privacy.gazetteer import Gazetteer, cues, gazetteer
from sdams_spark.privacy.identifiers import Span

_CAPITAL = f"[{''.join(filter(str.isupper, map(chr, range(0x2000))))}]"
_LETTER = r"[^\W\d_\u3000-\ud7af]"
_REST = rf"{_LETTER}*+(?:(?:-|['\u2019](?![sSmdt]\b|ll\b|[vr]e\b)){_LETTER}++)*+"
_WORD = re.compile(_LETTER + _REST)
_PARTICLES = rf"(?:(?:{'|'.join(sorted(cues('particles')))})[ -]){{0,2}}"
_GAP = rf"(?:[ \u00a0]|(?<=\b{_CAPITAL})\. ?){_PARTICLES}"
_CAPITALISED_RUN = re.compile(f"{_CAPITAL}{_REST}(?:{_GAP}{_CAPITAL}{_REST}){{0,20}}")

_LAST_WORDS = re.compile(r"(?:\b([\w']+) )?\b([\w']+)([ .,:(\n-]*)\Z")
_NEXT_WORDS = re.compile(r",? (\w+)(?: (\w+))?")
_BEFORE_SIGNATURE = re.compile(r"(?:\n|[.!?]|\s[-~\u2013\u2014]+)\s*\Z")
_SENTENCE_END = re.compile(r"(?<=\w{3})[.!?]\s|\n")
_HONORIFIC = re.compile(r"さん|様|さま|氏|先生|女士|小姐| ?(?:씨|님)")
_NO_MARKS = str.maketrans(dict.fromkeys(",.!?;:()\"'", " "))
_CAMEL_CASE = re.compile(r"[a-z]{3}[A-Z]")
"""As in a product's name, but not in "MacLeod"."""
_MAX_WORDS, _SENTENCE_REACH = 4, 100


class Evidence(IntEnum):
    """How strongly some words look like a name, or their surroundings announce one.

    They are taken for a name if the two add up to `CERTAIN`.
    """

    NONE = 0
    WEAK = 1
    STRONG = 2
    CERTAIN = 3


def find_people(text: str, language: str | None) -> Iterator[Span]:
    """They may overlap."""
    known = gazetteer(language)
    found = [*_capitalised(text, known), *_in_lower_case(text, known)]
    if found and _is_about_a_work(text):  # Authors, actors and characters are its subject.
        found = [span for span in found if not _is_part_of_the_work(text, span, found)]
    yield from found
    if not text.isascii():
        yield from _before_honorifics(text, known)


def _capitalised(text: str, known: Gazetteer) -> Iterator[Span]:
    for run in _CAPITALISED_RUN.finditer(text):
        taken = offset = run.start()
        for first, last, looks in _candidates(run[0], known):
            start, end = offset + first, offset + last
            if start >= taken and _is_a_name(text, start, end, looks):
                yield Span(start, taken := end, "name")


def _in_lower_case(text: str, known: Gazetteer) -> Iterator[Span]:
    """A given name and a surname, as in "spoke to sarah jones"."""
    for given in _lower_case_starts(known).intersection(text.split()):
        start = -1
        while (start := text.find(f"{given} ", start + 1)) >= 0:
            surname = _WORD.match(text, start + len(given) + 1)
            if not surname or f"{given} {surname[0]}" in known.not_people:
                continue
            is_listed = known.is_name(surname[0]) or surname[0] in known.common_family
            if is_listed and surname[0] not in known.function_words:
                is_plain = known.is_english and given in known.common_given
                looks = Evidence(1 + is_plain + (is_plain and known.is_free(surname[0])))
            else:
                looks = Evidence(known.is_english and known.is_unknown(surname[0]))
            if looks and _is_a_name(text, start, surname.end(), looks):
                yield Span(start, surname.end(), "name")


@lru_cache(maxsize=2**16)
def _candidates(run: str, known: Gazetteer) -> tuple[tuple[int, int, Evidence], ...]:
    """Where a name could start and end in a run of capitalised words, and how it looks."""
    matches = [each for each in _WORD.finditer(run) if not each[0].islower()]  # Not "van" or "de"
    words = [each[0].lower().replace("\u2019", "'") for each in matches]
    candidates = []
    for at, first in enumerate(words):
        stop = at + 1
        last = min(len(words), at + _MAX_WORDS)
        while stop < last and _may_be_surname(matches[stop][0], known):
            stop += 1
        start, end = matches[at].start(), matches[stop - 1].end()
        looks = _looks(first, words[at + 1 : stop], known)
        is_shouted = run[start:end].isupper() and end - start > 1  # Its capitals say nothing.
        if looks and is_shouted and not (stop > at + 1 and first in known.common_given):
            looks = Evidence(looks - 1)
        is_possible = looks or _may_follow_a_title(first, known)
        if is_possible and not (looks and _is_a_thing(run, words, range(at, stop), known)):
            candidates.append((start, end, looks))
    return tuple(candidates)


def _is_a_thing(run: str, words: Sequence[str], name: range, known: Gazetteer) -> bool:
    """Whether these words of a run are part of the name of a place or a brand."""
    own = run.lower().split()
    phrases = (" ".join(own[at : at + size]) for size in (2, 3) for at in range(len(own) - 1))
    return (
        any(words[name.start] in each for each in known.not_people.intersection(phrases))
        or not cues("before_places").isdisjoint(words[max(name.start - 1, 0) : name.start + 1])
        or not cues("after_places").isdisjoint(words[name.stop : name.stop + 1])
    )


def _looks(first: str, surnames: Sequence[str], known: Gazetteer) -> Evidence:
    is_given = first.partition("-")[0] in known.given
    if not surnames:
        if known.is_name(first.partition("-")[0]):
            return Evidence.STRONG if is_given else Evidence.WEAK
        return Evidence(first in known.common_given and first not in known.function_words)
    parts = [part for surname in surnames for part in surname.split("-")]
    is_listed = any(known.is_name(part) or part in known.common_family for part in parts)
    is_unknown = any(map(known.is_unknown, parts))
    if is_given and known.is_free(first) and len(first) > 1:
        is_sure = is_listed or is_unknown or first in known.common_given
        return Evidence.CERTAIN if is_sure else Evidence.STRONG
    if len(first) == 1:
        return Evidence.NONE if first in "ai" or not is_listed else Evidence.STRONG
    if first in known.common_given or first in ("will", "may"):  # "Mark Brown", "Georgia Patel"
        return Evidence.CERTAIN if is_listed else Evidence(2 * is_unknown)
    if known.is_unknown(first) or known.is_name(first):
        if not known.is_english:  # Its own words are unknown too.
            return Evidence(is_listed + known.is_name(first) or is_unknown)
        return Evidence.CERTAIN if is_listed else Evidence.STRONG if is_unknown else Evidence.WEAK
    if first in known.function_words or first in cues("titles"):
        return Evidence.NONE
    if is_given and known.is_name(parts[-1]) and parts[-1] in known.common_family:  # "Hope Patel"
        return Evidence.CERTAIN
    return Evidence((1 + is_given) * (is_listed or (is_given and is_unknown)))


def _may_be_surname(written: str, known: Gazetteer) -> bool:
    if _CAMEL_CASE.search(written):
        return False
    word = written.lower()
    if word in known.function_words or word in cues("titles") | cues("before_places"):
        return word in known.common_family  # "May", "King"
    is_family = word in known.family and word not in cues("after_places")
    return len(word) == 1 or word in known.common_family or known.is_free(word) or is_family


def _may_follow_a_title(word: str, known: Gazetteer) -> bool:
    return known.is_free(word) or (word in known.family and word not in known.function_words)


def _is_a_name(text: str, start: int, end: int, looks: Evidence) -> bool:
    if text[start - 1 : start].isalnum() and text[start - 1] < "\u3000":  # As in "iPhone"
        return False
    if not looks:  # Most candidates end here.
        return _has_title(text, start)
    context = _context(text, start, end)
    return context is not None and looks + context >= Evidence.CERTAIN


def _context(text: str, start: int, end: int) -> Evidence | None:
    """None if it rules a person out, as in "my Russell Hobbs kettle"."""
    if _has_title(text, start):
        return Evidence.CERTAIN
    before = text[max(start - 24, 0) : start].lower().replace("\u2019", "'")
    found, after = _LAST_WORDS.search(before), _NEXT_WORDS.match(text, end)
    earlier, last, gap = found.groups() if found else ("", "", "")
    is_full = " " in text[start:end]
    if gap == " " and last in cues("determiners"):
        return None
    if "." not in gap:
        if not cues("introductions").isdisjoint((last, f"{earlier} {last}")):
            return Evidence.STRONG
        if not cues("mentions").isdisjoint((last, f"{earlier} {last}")):
            return Evidence.WEAK
    if after and not cues("acts").isdisjoint((after[1], after[0].lstrip(", "))):
        is_a_place = gap == " " and last in ("to", "from", "at", "of")
        return Evidence(not is_a_place)
    return Evidence(_is_signature(text, start, end) * (1 + (is_full and "\n" in gap)))


def _has_title(text: str, start: int) -> bool:
    title = text[max(start - 12, 0) : start].rstrip(" .").rpartition(" ")[2].lstrip('("\n')
    if title.lower() not in cues("titles") or title == "MS":
        return False
    is_short = len(title) <= 4 and title.lower() not in ("miss", "sir", "pan", "pak")
    return is_short or (title.istitle() and "." not in text[start - 2 : start])


def _is_signature(text: str, start: int, end: int) -> bool:
    ends_a_line = text[end : end + 2].strip(". ")[:1] in ("", "\n", ",", "(")
    return ends_a_line and bool(_BEFORE_SIGNATURE.search(text, max(start - 6, 0), start))


def _is_about_a_work(text: str) -> bool:
    """A book, a film or a record."""
    plain = text.lower().replace(",", " ").replace(".", " ")
    phrases = (each for each in cues("works_named") if each in plain)
    return len(cues("works").intersection(plain.split())) > 1 or any(phrases)


def _is_part_of_the_work(text: str, span: Span, names: Sequence[Span]) -> bool:
    """Whether a name in the review of a work seems to be an author's, an actor's or a character's.

    It is one word, or recurs, or its sentence is on the work or has other names; and nothing
    points to the writer or to the shop.
    """
    start, end, _ = span
    before = _SENTENCE_END.split(text[max(start - _SENTENCE_REACH, 0) : start])[-1]
    after = _SENTENCE_END.split(text[start : end + _SENTENCE_REACH])[0]
    words, name = f"{before} {after}".lower().translate(_NO_MARKS).split(), text[start:end].split()
    is_private = (
        not cues("service").isdisjoint(words)
        or (end >= len(text) - 30 and _is_signature(text, start, end))
        or _context(text, start, end) == Evidence.STRONG
    )
    return not is_private and (
        len(name) == 1
        or text.count(name[0]) + text.count(name[-1]) > 2
        or before.endswith(("(", " by ", '"'))
        or not (cues("works").isdisjoint(words) and cues("about_works").isdisjoint(words))
        or sum(start - len(before) <= each.start < start + len(after) for each in names) > 1
    )


def _before_honorifics(text: str, known: Gazetteer) -> Iterator[Span]:
    """In Chinese, Japanese and Korean: a family name, perhaps a given name, and an honorific."""
    for honorific in _HONORIFIC.finditer(text):
        end = honorific.start()
        if text.endswith(tuple(cues("not_honorifics")), 0, honorific.end()):
            continue
        for start in range(max(end - 6, 0), end):
            name = text[start:end].replace(" ", "", 1)
            sizes = (1, 2, 3) if len(name) <= 3 else (2, 3)
            is_listed = any(name[:size] in known.family for size in sizes)
            if text[start] >= "\u3400" and name.isalpha() and is_listed:
                yield Span(start, end, "name")
                break


@cache
def _lower_case_starts(known: Gazetteer) -> frozenset[str]:
    return frozenset(filter(known.is_name, known.given))
