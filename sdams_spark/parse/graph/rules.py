"""The polarity rules of Wu and Huang (2016), sections 3.1 and 5.1, on one parsed sentence.

Adjectives that are coordinated, or that describe the same thing, form a group. Within a group,
each contrast and each negation flips the polarity, and every pair of members is a relation.
"""

from collections.abc import Iterator, Set
from itertools import combinations, pairwise, product
from typing import NamedTuple

from spacy.tokens import Doc, Token

from sdams_spark.parse.grammar import (
    ADDITIONS,
    ADJECTIVE_TAGS,
    CONTRASTS,
    LINKING_VERBS,
    NEGATORS,
    REACH,
    Rule,
    word_set,
)
from sdams_spark.parse.graph.adjectives import Adjective, find_adjectives

_MAX_GROUP = 8
_DESCRIBING = {"amod", "acomp", "attr", "oprd", "conj", "nmod", "compound"}
_JOINING_CLAUSES = {"conj", "ccomp", "advcl"}
_SEPARATORS = ADDITIONS | CONTRASTS | {","}
_GLUE = _SEPARATORS | LINKING_VERBS | NEGATORS | {"it", "they", "do", "does", "did", "also"}
_OPPOSITES = {
    frozenset(pair.split("/"))
    for pair in word_set(
        "good/bad best/worst better/worse positive/negative right/wrong easy/hard big/small "
        "large/small long/short high/low hot/cold wet/dry new/old young/old fast/slow"
    )
}


class Relation(NamedTuple):
    """Two terms that have the same polarity (coherent) or opposite ones."""

    term_a: str
    term_b: str
    coherent: bool
    rule: Rule


class _Member(NamedTuple):
    adjective: Adjective
    against: bool
    """Whether what is said with it, negation included, opposes the group's first statement."""
    link: tuple[int, Rule] | None = None
    """Where the member starts by which it joined the group, and the rule."""


def find_relations(doc: Doc, rules: Set[Rule]) -> Iterator[Relation]:
    """Every relation in the sentence, between words and between their bigrams."""
    for group in _groups(doc, find_adjectives(doc), rules):
        for left, right in combinations(group, 2):
            if left.adjective.word != right.adjective.word:
                start, rule = right.link or (None, Rule.CHAIN)
                rule = rule if start == left.adjective.start else Rule.CHAIN
                for (a, a_against), (b, b_against) in product(_terms(left), _terms(right)):
                    yield Relation(a, b, a_against == b_against, rule)


def _terms(member: _Member) -> Iterator[tuple[str, bool]]:
    """The bare word and its bigram, each with the side that it takes."""
    adjective, against, _ = member
    bare_against = against != adjective.negated
    yield adjective.word, bare_against
    if adjective.modifier:
        flips = adjective.modifier in NEGATORS
        yield f"{adjective.modifier} {adjective.word}", bare_against != flips


def _groups(doc: Doc, adjectives: list[Adjective], rules: Set[Rule]) -> list[list[_Member]]:
    groups: list[list[_Member]] = []
    placed: list[tuple[_Member, list[_Member]]] = []
    for adjective in adjectives:
        for earlier, group in reversed(placed[-REACH:]):
            rule = _link(doc, earlier.adjective, adjective, Rule.BARE_LIST in rules)
            if rule and rule in rules and len(group) < _MAX_GROUP:
                against = earlier.against != (rule == Rule.CONTRAST)
                member = _Member(adjective, against, (earlier.adjective.start, rule))
                break
        else:
            member, group = _Member(adjective, False), []
            groups.append(group)
        group.append(member)
        placed.append((member, group))
    for group in groups:
        _spread_negation(doc, group)
    return groups


def _link(doc: Doc, a: Adjective, b: Adjective, allow_bare: bool) -> Rule | None:
    """The rule by which `b` is added to `a` or set against it, if there is one."""
    if b.start - a.end >= REACH:
        return None
    between = [token.lower_ for token in doc[a.end : b.start]]
    lead = doc[b.lead].lower_ if b.lead >= a.end else None
    rule = _construction(a, b, between, lead)
    if rule is None and allow_bare and _is_bare_list(doc, a, b, between):
        rule = Rule.BARE_LIST
    if rule is None or (lead == "or" and not _after_negation(doc, a)):
        return None  # "good or bad" offers a choice, and says nothing of polarity.

    is_correction = a.negated and ("rather" in between or "instead" in between)
    if not CONTRASTS.isdisjoint(between) and not is_correction and not _after_not_only(doc, a):
        return Rule.CONTRAST
    return Rule.CLASSES if _names_classes(doc, a, b, between) else rule


def _construction(a: Adjective, b: Adjective, between: list[str], lead: str | None) -> Rule | None:
    is_joined = not CONTRASTS.isdisjoint(between) or not ADDITIONS.isdisjoint(between)
    is_listed = lead in (None, "or") or lead in _SEPARATORS or between[:3] == ["as", "well", "as"]
    if is_listed and _describe_same(a.root, b.root):
        return Rule.LIST if lead or between[:2] == ["as", "well"] else Rule.STACK
    if is_joined and (is_listed or lead in LINKING_VERBS):
        return Rule.CLAUSES if _in_parallel(a.root, b.root) else None
    if not is_listed and lead in LINKING_VERBS and _describe_subject(a, b):
        return Rule.SUBJECT
    return None


def _is_bare_list(doc: Doc, a: Adjective, b: Adjective, between: list[str]) -> bool:
    """As in "light, small and cheap" or "small and isn't sturdy", with no noun to follow."""
    glue = between[: b.lead + 1 - a.end]
    is_joined = glue == [","] or not (ADDITIONS | CONTRASTS).isdisjoint(glue)
    is_before_noun = b.end < len(doc) and doc[b.end].tag_.startswith("NN")
    return is_joined and _GLUE.issuperset(glue) and not is_before_noun


def _names_classes(doc: Doc, a: Adjective, b: Adjective, between: list[str]) -> bool:
    """In "the good and the bad" and "both big and small", opposites are joined by "and"."""
    if {a.word, b.word} in _OPPOSITES and not a.negated and not b.negated:
        return True
    before = doc[a.start - 1].lower_ if a.start else ""
    if before == "the":
        return between in (["and", "the"], [",", "the"], [",", "and", "the"])
    return before in ("both", "between") and between == ["and"]


def _first_conjunct(token: Token) -> Token:
    while token.dep_ == "conj" and token.head.i < token.i:
        head = token.head
        if head.dep_ == "xcomp" and head.i > 1 and head.nbor(-2).tag_ in ADJECTIVE_TAGS:
            head = head.nbor(-2)  # In "easy to use and sturdy", the parser joins "sturdy" to "use".
        if head.tag_.startswith("V") and head.dep_ != "acomp":
            break
        token = head
    return token


def _describe_same(a: Token, b: Token) -> bool:
    """As in "fast and quiet", or "a beautiful, durable camera"."""
    first_a, first_b = _first_conjunct(a), _first_conjunct(b)
    if first_a == first_b or b.head == a or (a.head == b and a.dep_ == "amod"):
        return True
    return first_a.head == first_b.head and {first_a.dep_, first_b.dep_} <= _DESCRIBING


def _describe_subject(a: Adjective, b: Adjective) -> bool:
    """As in "the cheap lid is flimsy"."""
    noun = a.root.head
    is_subject = a.root.dep_ == "amod" and noun.dep_ == "nsubj" and noun.i == a.end == b.lead - 1
    return is_subject and noun.head == b.root.head and b.root.dep_ == "acomp"


def _in_parallel(a: Token, b: Token) -> bool:
    """As in "the screen is bright but the battery is weak", or "great phone but poor camera"."""
    a, b = _first_conjunct(a), _first_conjunct(b)
    if a.dep_ != b.dep_ or a.dep_ not in ("amod", "acomp"):
        return False
    left, right = a.head, b.head
    if a.dep_ == "amod":
        return _first_conjunct(left) == _first_conjunct(right)
    return (right.head == left and right.dep_ in _JOINING_CLAUSES) or (
        left.head == right and left.dep_ == "ccomp"
    )


def _after_not_only(doc: Doc, a: Adjective) -> bool:
    words = [token.lower_ for token in doc[max(a.start - REACH, 0) : a.start]]
    return any(
        word in NEGATORS and following in ("only", "just") for word, following in pairwise(words)
    )


def _after_negation(doc: Doc, a: Adjective) -> bool:
    """Whether `a` is negated, or continues a list whose first word is."""
    before = doc[max(a.start - 4, 0) : a.start]
    in_list = a.lead >= 0 and doc[a.lead].lower_ in (",", "or")
    return a.negated or (in_list and any(token.lower_ in NEGATORS for token in before))


def _spread_negation(doc: Doc, group: list[_Member]) -> None:
    """In "not fast, light or quiet", all three are negated."""
    pending: list[Adjective] | None = None
    for adjective, *_ in group:
        lead = doc[adjective.lead].lower_
        if pending is not None and lead in (",", "or", "nor"):
            pending.append(adjective)
            if lead != ",":
                for listed in pending:
                    listed.negated = True
        else:
            pending = [] if adjective.negated else None
