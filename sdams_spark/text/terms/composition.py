"""From a text's tokens to its terms, in plain Python. This defines what `kernel.py` compiles."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from sdams_spark.text.terms.term import Kind, Term

# A token's roles. A word that a grammar does not list is CONTENT.
CONTENT = 1
"""Counts towards a negation's scope. Other words in that scope are no terms."""
SILENT = 2
"""Never a term."""
ALONE = 4
"""In no bigram."""
ENDS_SCOPE = 8
ENDS_SENTENCE = 16
NEGATES = 32
NEGATES_BACK = 64
"""Negates the content word before it, unless it negates what follows: "gefällt mir nicht"."""
OPERATOR = 128
"""No term of its own once it has something to negate."""
MODAL = 256
"""Stresses, and does not negate, a clause that holds a DEGREE: "could not be better"."""
DEGREE = 512
CONTRASTS = 1024
CONCEDES = 2048
"""Its clause counts as little as one before a contrast: "although it is slow"."""
TURNS_WORD = 4096
"""Negates the run of content before it, or undoes its negation: 満足していません, "iyi değil"."""
TURNS_CLAUSE = 8192
"""Likewise for all of the clause so far: 良い作品とは言えません."""


class Numbers(NamedTuple):
    """How far a negation reaches, and how much a term counts by where it stands."""

    scope: int = 0
    bigrams: bool = False
    stressed: float = 1.0
    before_contrast: float = 1.0
    after_contrast: float = 1.0
    first_sentence: float = 1.0
    last_sentences: float = 1.0
    """The last two. These and the first count more only in a text of more than three."""
    back_scope: int = 0
    """The longest run that TURNS_WORD reaches."""


@dataclass(frozen=True)
class Grammar:
    numbers: Numbers
    roles: Mapping[str, int]
    joins: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Neighbours that become one token. A longer phrase is joined from its end."""
    unfinished: Set[str] = frozenset()
    """Joins that are only the end of a phrase. They are undone unless the rest of it is there."""


def joined(
    words: Sequence[str], joins: Mapping[tuple[str, str], str], unfinished: Set[str] = frozenset()
) -> list[str]:
    tokens: list[str] = []
    for word in words:
        whole, start = word, len(tokens)
        while start and (tokens[start - 1], whole) in joins:
            whole, start = joins[tokens[start - 1], whole], start - 1
            if whole not in unfinished:
                word, tokens[start:] = whole, []
        tokens.append(word)
    return tokens


def compose(tokens: Sequence[str], grammar: Grammar) -> dict[Term, float]:
    """Each distinct term, in order of appearance, with the greatest emphasis that it has."""
    roles = [grammar.roles.get(token, CONTENT) for token in tokens]
    marked = _negate(roles, grammar.numbers)
    emphases = _emphases(roles, grammar.numbers)
    terms: dict[Term, float] = {}
    for at, (kind, stress) in marked.items():
        spellings = [tokens[at]]
        # A stressed phrase does not mean what it usually does: "never had a better one".
        pairs_up = grammar.numbers.bigrams and stress <= 1 and at + 1 in marked
        if pairs_up and not (roles[at] | roles[at + 1]) & ALONE:
            spellings.append(f"{tokens[at]} {tokens[at + 1]}")
        for term in (Term(spelling, kind) for spelling in spellings):
            terms[term] = max(terms.get(term, 0.0), emphases[at] * stress)
    return terms


def _negate(roles: Sequence[int], numbers: Numbers) -> dict[int, tuple[Kind, float]]:
    """The kind and the stress of each token that is a term, by its position."""
    ahead = [0] * len(roles)  # All the roles in the rest of the clause.
    for at in reversed(range(len(roles) - 1)):
        ahead[at] = 0 if roles[at + 1] & ENDS_SCOPE else roles[at + 1] | ahead[at + 1]

    marked: dict[int, tuple[Kind, float]] = {}
    left, stress, last_content = 0, 1.0, None
    for at, role in enumerate(roles):
        if role & ENDS_SCOPE:
            left, last_content = 0, None
            stress = numbers.before_contrast if role & CONCEDES else 1.0
        if not role & SILENT and (role & CONTENT or not left):
            marked[at] = Kind.negated if left else Kind.plain, stress
        if role & CONTENT:
            left, last_content = max(left - 1, 0), at
        if role & MODAL and ahead[at] & DEGREE:
            left, stress = 0, numbers.stressed
        elif role & NEGATES and ahead[at] & CONTENT:
            left = numbers.scope
        elif role & NEGATES_BACK and last_content is not None:
            marked[last_content] = Kind.negated, stress
        elif role & (TURNS_WORD | TURNS_CLAUSE) and last_content is not None:
            _turn(marked, roles, last_content, at, numbers.back_scope)
        else:
            continue
        if role & OPERATOR:
            marked.pop(at, None)
    return marked


def _turn(
    marked: dict[int, tuple[Kind, float]], roles: Sequence[int], last: int, end: int, scope: int
) -> None:
    """Flip the content that the negator at `end` reaches. Other words there are no terms."""
    first = last
    while first and not roles[first - 1] & ENDS_SCOPE:
        is_in_the_run = roles[first - 1] & CONTENT and last - first + 1 < scope
        if roles[end] & TURNS_WORD and not is_in_the_run:
            break
        first -= 1
    for at in range(first, end):
        if at in marked and roles[at] & CONTENT:
            marked[at] = Kind(1 - marked[at][0]), marked[at][1]
        else:
            marked.pop(at, None)


def _emphases(roles: Sequence[int], numbers: Numbers) -> list[float]:
    sentences: list[list[int]] = []
    for at, role in enumerate(roles):
        if not at or (roles[at - 1] & ENDS_SENTENCE and not role & ENDS_SENTENCE):
            sentences.append([])
        sentences[-1].append(role)

    emphases = []
    for number, sentence in enumerate(sentences):
        place = 1.0
        if len(sentences) > 3 and number == 0:
            place = numbers.first_sentence
        elif len(sentences) > 3 and number >= len(sentences) - 2:
            place = numbers.last_sentences
        turn = max((at for at, role in enumerate(sentence) if role & CONTRASTS), default=None)
        if turn is None:
            emphases += [place] * len(sentence)
        else:
            emphases += [place * numbers.before_contrast] * turn
            emphases += [place * numbers.after_contrast] * (len(sentence) - turn)
    return emphases
