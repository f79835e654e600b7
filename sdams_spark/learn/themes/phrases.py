"""Short phrases as the reviews write them, for a theme's name and its specific complaints."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sdams_spark.learn.themes.keywords import NOT, Key, Stems

_LONGEST, _LONGEST_UNSPACED = 4, 7
_EDGES = "\"'`.,;:!?()[]{}<>*#@~|/\\-\u2013\u2014\u2018\u2019\u201c\u201d\u2026\u00ab\u00bb"


class Phrase(NamedTuple):
    written: str
    share: float
    """Of the clauses, those that have the keywords this close together, in any wording."""


class _Piece(NamedTuple):
    written: str
    stems: Key
    ends_phrase: bool


def usual_phrase(clauses: Sequence[str], keys: Sequence[Key], stems: Stems) -> Phrase | None:
    """The commonest run of a few words that holds all of these keywords."""
    spellings = defaultdict[Key, Counter[str]](Counter)
    for clause in clauses:
        if run := min(_runs(_pieces(clause, stems), keys, stems), key=len, default=None):
            written = (" " * stems.language.spaced).join(piece.written for piece in run)
            spellings[_stems_of(run)][written] += 1
    if not spellings:
        return None
    commonest = max(spellings.values(), key=Counter.total)
    close = sum(each.total() for each in spellings.values())
    if len(keys) > 1 and commonest.total() < 2:  # One writer's words are no usual phrase.
        return None
    return Phrase(_in_usual_case(commonest, stems), close / len(clauses))


def _runs(pieces: list[_Piece], keys: Sequence[Key], stems: Stems) -> Iterator[list[_Piece]]:
    longest = _LONGEST if stems.language.spaced else _LONGEST_UNSPACED
    firsts = {key[0] for key in keys}
    for start in (at for at, piece in enumerate(pieces) if not firsts.isdisjoint(piece.stems)):
        for end in range(start + 1, min(start + longest, len(pieces)) + 1):
            whole = _stems_of(pieces[start:end])
            dangles = whole[-1:] == (NOT,) and not stems.language.trailing_negators
            if not dangles and all(
                any(whole[at : at + len(k)] == k for at in range(len(whole))) for k in keys
            ):
                yield pieces[start:end]
            if pieces[end - 1].ends_phrase:
                break


def _stems_of(run: Iterable[_Piece]) -> Key:
    return tuple(stem for piece in run for stem in piece.stems)


def _pieces(clause: str, stems: Stems) -> list[_Piece]:
    written = clause.split() if stems.language.spaced else stems.spec.tokens(clause)
    return [_piece(each, stems) for each in written]


@lru_cache(maxsize=2**16)
def _piece(written: str, stems: Stems) -> _Piece:
    bare = written.strip(_EDGES)
    return _Piece(bare, stems.of_phrase(bare), not bare or not written.endswith(bare))


def _in_usual_case(spellings: Counter[str], stems: Stems) -> str:
    """Capitals stay only where nearly everyone writes them: "TV", and German nouns."""
    by_letters = Counter[str]()
    for written, count in spellings.items():
        by_letters[written.lower()] += count
    ((lower, count),) = by_letters.most_common(1)
    cased = max((each for each in spellings if each.lower() == lower), key=spellings.__getitem__)
    is_plain = stems.language.capitals_mark_names and cased in (cased.capitalize(), cased.title())
    return lower if is_plain or spellings[cased] < 0.7 * count else cased
