"""Finds a parsed sentence's describing words, each with its negation and its modifier."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from spacy.tokens import Doc, Token

from sdams_spark.parse.grammar import (
    ADJECTIVE_TAGS,
    CONTRASTS,
    DETERMINER_LIKE,
    HEDGES,
    LINKING_VERBS,
    NEGATORS,
    STAND_IN_TAGS,
)

_ADVERB_TAGS = ("RB", "RBR", "RBS")
_NOT_MODIFIERS = CONTRASTS | {"also", "only", "just", "still", "then", "as", "rather", "instead"}


@dataclass(slots=True)
class Adjective:
    """A word that describes: an adjective, or a compound, participle or adverb used like one."""

    word: str
    root: Token
    """The token that attaches it to the rest of the sentence."""
    start: int
    end: int
    lead: int
    """The token before its adverbs and articles: "but" in "but not very good"; -1 if none."""
    negated: bool
    modifier: str | None
    """The adverb or negation right before it, with which it forms a bigram."""
    side: int = 1
    """-1 if what is said with it, negation included, opposes its group's first statement."""


def adjectives_in(doc: Doc) -> Iterator[Adjective]:
    """The sentence's describing words from left to right, each with its negation and modifier."""
    tokens, end = list(doc), 0
    for start, token in enumerate(tokens):
        if start < end:
            continue
        end = start + 1
        while _is_inner_hyphen(tokens, end):
            end += 2
        if end > start + 1:
            parts = tokens[start:end]
            root = next(p for p in parts if not start <= p.head.i < end or p.head.i == p.i)
            if root.dep_ in ("amod", "acomp") or any(p.tag_ in ADJECTIVE_TAGS for p in parts):
                yield _in_context(tokens, root, start, end)
        elif _describes(token):
            yield _in_context(tokens, token, start, end)


def _is_inner_hyphen(tokens: list[Token], at: int) -> bool:
    return (
        at + 1 < len(tokens)
        and not tokens[at - 1].whitespace_
        and tokens[at].text_with_ws == "-"
        and tokens[at - 1].is_alpha
        and tokens[at + 1].is_alpha
    )


def _describes(token: Token) -> bool:
    tag = token.tag_
    describes = tag in ADJECTIVE_TAGS or (tag in STAND_IN_TAGS and _stands_for_adjective(token))
    return describes and token.is_alpha and token.lower_ not in DETERMINER_LIKE


def _stands_for_adjective(token: Token) -> bool:
    """A complement ("is fast"), or a conjunct of its like ("quickly and quietly")."""
    if token.lower_ in NEGATORS or token.lower_ in _NOT_MODIFIERS:
        return False
    if token.dep_ == "acomp":
        return True
    if token.tag_ == "VBN":
        is_bare = token.dep_ == "conj" and not token.n_rights
        return is_bare and token.head.tag_ in ADJECTIVE_TAGS
    if _is_manner_adverb(token):
        return any(map(_is_manner_adverb, token.conjuncts))
    return any(child.dep_ == "conj" and child.tag_ == "JJ" for child in token.rights)


def _is_manner_adverb(token: Token) -> bool:
    return token.tag_ == "RB" and token.lower_.endswith("ly")


def _in_context(tokens: list[Token], root: Token, start: int, end: int) -> Adjective:
    lead = _skip_qualifiers(tokens, start - 1)
    # A linking verb passes its negation on: "does not look cheap".
    after_verb = lead >= 0 and tokens[lead].lower_ in LINKING_VERBS
    scope = _skip_qualifiers(tokens, lead - 1) if after_verb else lead
    pairs = pairwise(token.lower_ for token in tokens[max(scope, 0) : start + 1])
    negated = any(word in NEGATORS and after not in ("only", "just") for word, after in pairs)

    before = tokens[start - 1]
    modifies = start > 0 and before.tag_ in _ADVERB_TAGS and before.lower_ not in _NOT_MODIFIERS
    word = "".join(token.lower_ for token in tokens[start:end])
    return Adjective(word, root, start, end, lead, negated, before.lower_ if modifies else None)


def _skip_qualifiers(tokens: list[Token], at: int) -> int:
    while at >= 0 and _is_qualifier(tokens[at]):
        at -= 1
    return at


def _is_qualifier(token: Token) -> bool:
    word = token.lower_
    if word in CONTRASTS or token.dep_ in ("acomp", "cc", "ROOT"):
        return False
    return token.tag_ in _ADVERB_TAGS or word in HEDGES or word in ("more", "less", "least")
