"""Short phrases as the reviews write them, for a theme's name and its specific complaints."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sdams_spark.learn.themes.keywords import NOT, Key, Stems

_LONGEST, _LONGEST_UNSPACED = 4, 7
_USUALLY, _MOSTLY, _FEWEST = 0.6, 0.75, 3
_EDGES = "\"'`.,;:!?()[]{}<>*#@~|/\\-\u2013\u2014\u2018\u2019\u201c\u201d\u2026\u00ab\u00bb"


class Phrase(NamedTuple):
    written: str
    share: float
    """Of the clauses, those that have the keywords this close together, in any wording."""
    exact_share: float


class _Piece(NamedTuple):
    written: str
    stems: Key
    is_content: bool
    ends_phrase: bool


class _Run(NamedTuple):
    clause: Sequence[_Piece]
    start: int
    end: int

    @property
    def pieces(self) -> Sequence[_Piece]:
        return self.clause[self.start : self.end]

    def beside(self, step: int) -> _Piece | None:
        """The word that would lengthen it, to the right or to the left."""
        at = self.end if step > 0 else self.start - 1
        if not 0 <= at < len(self.clause) or self.clause[at - (step > 0)].ends_phrase:
            return None
        return self.clause[at] if self.clause[at].is_content else None


def usual_phrase(clauses: Sequence[str], keys: Sequence[Key], stems: Stems) -> Phrase | None:
    """The commonest run of a few words that holds all of these keywords."""
    by_wording = defaultdict[Key, list[_Run]](list)
    for clause in clauses:
        runs = _runs(_pieces(clause, stems), keys, stems)
        if run := min(runs, key=lambda run: run.end - run.start, default=None):
            by_wording[_stems_of(run.pieces)].append(run)
    commonest = max(by_wording.values(), key=len, default=[])
    if len(commonest) < min(len(keys), 2):  # One writer's words are no usual phrase.
        return None
    space = " " * stems.has_spaces
    spellings = Counter(space.join(p.written for p in run.pieces) for run in _completed(commonest))
    close = sum(map(len, by_wording.values()))
    return Phrase(
        _in_usual_case(spellings, stems), close / len(clauses), len(commonest) / len(clauses)
    )


def _runs(pieces: Sequence[_Piece], keys: Sequence[Key], stems: Stems) -> Iterator[_Run]:
    longest = _LONGEST if stems.has_spaces else _LONGEST_UNSPACED
    firsts = {key[0] for key in keys}
    for start in (at for at, piece in enumerate(pieces) if not firsts.isdisjoint(piece.stems)):
        for end in range(start + 1, min(start + longest, len(pieces)) + 1):
            whole = _stems_of(pieces[start:end])
            if all(any(whole[at : at + len(k)] == k for at in range(len(whole))) for k in keys):
                yield _Run(pieces, start, end)
                break
            if pieces[end - 1].ends_phrase:
                break


def _completed(runs: list[_Run]) -> list[_Run]:
    """With the words that it hardly comes without: "no bottled" becomes "no bottled water"."""
    for step in (1, 1, -1, -1):
        beside = [run.beside(step) for run in runs]
        counts = Counter(piece.stems for piece in beside if piece)
        for word, count in counts.most_common(1):
            is_cut_short = step > 0 and NOT in runs[0].pieces[0].stems
            is_cut_short &= len(runs[0].pieces) == 2 and counts.total() > _MOSTLY * len(runs)
            if count >= _FEWEST and (count > _USUALLY * len(runs) or is_cut_short):
                runs = [
                    _Run(run.clause, run.start - (step < 0), run.end + (step > 0))
                    for run, piece in zip(runs, beside, strict=True)
                    if piece and piece.stems == word
                ]
    return runs


def _stems_of(pieces: Iterable[_Piece]) -> Key:
    return tuple(stem for piece in pieces for stem in piece.stems)


@lru_cache(maxsize=2**12)
def _pieces(clause: str, stems: Stems) -> list[_Piece]:
    written = clause.split() if stems.has_spaces else stems.spec.tokens(clause)
    return [_piece(each, stems) for each in written]


@lru_cache(maxsize=2**16)
def _piece(written: str, stems: Stems) -> _Piece:
    bare = written.strip(_EDGES)
    tokens, ends_phrase = stems.spec.tokens(bare), not bare or not written.endswith(bare)
    return _Piece(bare, stems.of(tokens), any(map(stems.is_content, tokens)), ends_phrase)


def _in_usual_case(spellings: Counter[str], stems: Stems) -> str:
    """Capitals stay only where nearly everyone writes them: "TV", and German nouns."""
    by_letters = Counter[str]()
    for written, count in spellings.items():
        by_letters[written.lower()] += count
    ((lower, count),) = by_letters.most_common(1)
    cased = max((each for each in spellings if each.lower() == lower), key=spellings.__getitem__)
    is_plain = stems.language.capitals_mark_names and cased in (cased.capitalize(), cased.title())
    return lower if is_plain or spellings[cased] < max(_MOSTLY * count, _FEWEST) else cased
