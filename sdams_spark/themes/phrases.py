"""Finds the user's own words and phrases in clauses, in the forms that mean the same."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from sdams_spark.themes.tokens import Key, Stems

_MIN_PART = 2


def is_acronym(phrase: str, stems: Stems) -> bool:
    """Whether only its capitals tell it from an everyday word, as with "IT" and "US"."""
    return len(phrase) > 1 and phrase.isupper() and phrase.isalpha() and is_grammar(phrase, stems)


def is_grammar(phrase: str, stems: Stems) -> bool:
    """Whether all its words are such as "cannot" and "the", which are about nothing."""
    return all(map(stems.is_grammar, stems.spec.tokens(phrase)))


def spellings(phrase: str, stems: Stems, seen: Mapping[Key, Sequence[str]]) -> list[str]:
    """The phrase with its last word inflected, and written as one word or as several.

    `seen` has a sample's terms by their stems. It serves where a language lists no endings.
    """
    tokens = stems.spec.tokens(phrase)
    if is_acronym(phrase, stems):
        return [phrase]
    if not stems.language.spaced:
        return [" ".join(tokens)]
    parts = [part for token in tokens for part in re.findall(r"\d+|[^\d-]+", token)]
    closed = "".join(parts)
    ways = [tokens, parts, [closed], ["-".join(parts)]] if len(parts) <= 3 else [tokens]
    for at in range(_MIN_PART, len(closed) - _MIN_PART + 1):
        split = [closed[:at], closed[at:]]
        ways += [way for way in (split, ["-".join(split)]) if stems.of(way) in seen]
    forms = ([*way[:-1], last] for way in ways for last in _inflected(way[-1], stems, seen))
    return list(dict.fromkeys(map(" ".join, forms)))


def terms_of(spelling: str) -> list[str]:
    """A clause holds a phrase if it holds all of these: its word, or its pairs of words."""
    return list(dict.fromkeys(map(" ".join, pairwise(spelling.split(" "))))) or [spelling]


def _inflected(word: str, stems: Stems, seen: Mapping[Key, Sequence[str]]) -> Iterator[str]:
    """Not every word of its stem: "mobility" is no form of "mobile"."""
    yield word
    if endings := stems.language.themes.get("endings"):
        bases = _with_stem(word, (word.removesuffix(end) for end in endings), stems)
        bases |= _with_stem(word, (word.removesuffix(e) + "e" for e in endings), stems) - {
            word + "e"
        }
        bases |= {base[:-1] + "y" for base in bases if base.endswith("i")}
        roots = {
            r for b in bases for r in (b, b.removesuffix("e"), re.sub("y$", "i", b), b + b[-1])
        }
        forms = _with_stem(word, (root + end for root in roots for end in endings), stems)
        # Of the forms that no review had, only the plain plurals are worth storing.
        likely = {*seen.get(stems.of([word]), ()), *(b + end for b in bases for end in endings)}
        likely |= {re.sub("y$", "ies", base) for base in bases}
        yield from sorted((bases | forms) & (bases | likely))
    else:
        yield from seen.get(stems.of([word]), ())


def _with_stem(word: str, others: Iterable[str], stems: Stems) -> set[str]:
    return {other for other in others if other and stems.of([other]) == stems.of([word])}
