"""Dependency rules that tie each aspect in a parsed sentence to its possible opinion words.

The rules favour recall. `aspects/judge.py` later decides which ties are real opinions.
"""

from collections.abc import Iterator
from typing import NamedTuple

from sdams_spark.parse.grammar import CONTRASTS, DETERMINER_LIKE, NEGATORS, word_set
from sdams_spark.parse.opinions.tree import Word

_BE = word_set("is are was were am be been being 's 're 'm s seem seems seemed get gets got")
_SENSES = word_set(
    "look looks looked feel feels felt sound sounds sounded smell smells smelled taste tastes "
    "tasted"
)
_HAVE = word_set("have has had having 've do does did")
_BELIEFS = word_set("think thought believe find found say call consider")
_PRONOUNS = word_set(
    "one ones something anything nothing everything someone anyone everyone none i lot lots bit"
)
_NOT_MANNERS = word_set(
    "really actually definitely only totally absolutely probably usually especially finally "
    "recently simply certainly highly originally previously currently mostly normally obviously"
)
_MANNERS = word_set("well great fine good fast perfect better best ok okay hard right late")
_NEGATORS = NEGATORS - {"least", "less"}
_SUBJECTS, _COMPLEMENTS = ("nsubj", "nsubjpass"), ("acomp", "attr", "oprd")
_LONGEST_OPINION = 8


class Tie(NamedTuple):
    """The opinion is `words[start:end]`, and `word` is its centre."""

    rule: str
    word: Word
    start: int
    end: int


def is_thing(word: Word, words: list[Word]) -> bool:
    """Whether the word is a noun, and the last of its compound."""
    if word.tag[:2] != "NN" or word.lower in _PRONOUNS or not word.lower[0].isalpha():
        return False
    is_inside = word.role in ("compound", "amod", "nmod") and word.head.tag[:2] == "NN"
    return len(word.lower) > 1 and not is_inside and not is_hyphenated(words, word.at + 1)


def is_hyphenated(words: list[Word], at: int) -> bool:
    """Whether there is a hyphen here, inside a word such as "wi-fi"."""
    return 0 < at < len(words) - 1 and words[at].written == "-" and words[at - 1].written.isalpha()


def ties_of_thing(noun: Word, words: list[Word]) -> list[Tie]:
    found = [*_modifiers(noun), *_statements(noun, words), *_governors(noun)]
    return [_tie(*each) for each in found or _beside(noun, words)]


def ties_of_verb(verb: Word) -> list[Tie]:
    """A verb is an aspect in "fits well", "smells awful" and "easy to clean"."""
    if verb.lower in _BE or verb.lower in _HAVE or not verb.lower.isalpha():
        return []
    first = verb.first_conjunct
    if first.role == "xcomp" and _is_adjective(first.head):
        return [_tie("ease", first.head, first.head)]
    return [
        _tie("manner", word, verb)
        for child in verb.having("advmod", "acomp", "dobj", "oprd")
        for word in child.with_conjuncts()
        if _is_manner(word) or (_is_adjective(word) and child.role != "dobj")
    ]


_Found = Iterator[tuple[str, Word, Word]]
"""The rule, the judging word, and the word whose negation would reach it."""


def _modifiers(noun: Word) -> _Found:
    """As in "a quiet, clean room" and "no towels"."""
    above = noun.head if noun.role in ("attr", "dobj") else noun
    holders = [noun, *noun.having("compound")]
    modifiers = [
        word
        for holder in holders
        for child in holder.having("amod")
        for word in (*child.with_conjuncts(), *child.having("amod"))
        if word.lower not in DETERMINER_LIKE and word.lower.isalpha()
    ]
    for word in modifiers:
        yield "modifier", word, noun if _negator(noun) else above
    if not modifiers and (negator := _negator(noun)):
        yield "absence", negator, negator


def _statements(noun: Word, words: list[Word]) -> _Found:
    """As in "the staff were rude", "a lid that leaks" and "I found the bed hard"."""
    first = noun.first_conjunct
    verbs = [
        verb
        for verb in noun.having("relcl")
        if any(each.tag in ("WDT", "WP") for each in verb.having(*_SUBJECTS))
    ]
    if first.role == "pobj" and first.head.lower == "of" and first.head.head.tag[:2] != "NN":
        first = first.head.head  # "all of the rooms"
    if first.role in _SUBJECTS and not _is_cut_off(noun, first.head, words):
        verbs.append(first.head)
    for main in verbs:
        for verb in main.with_conjuncts():
            if verb is main or not verb.having(*_SUBJECTS):
                yield from _said_by(verb)


def _is_cut_off(noun: Word, verb: Word, words: list[Word]) -> bool:
    """The parser takes "room" for a subject in "A quiet room, but the staff were rude"."""
    rivals = (*noun.with_conjuncts(), *verb.having(*_SUBJECTS))
    later = [each for each in rivals if noun.at < each.at < verb.at]
    if not later:
        return False
    is_contrasted = any(each.lower in CONTRASTS for each in words[noun.at : later[-1].at])
    is_definite = [any(each.lower == "the" for each in n.children) for n in (noun, later[-1])]
    return is_contrasted or (bool(noun.having("amod")) and is_definite == [False, True])


def _said_by(verb: Word) -> _Found:
    if verb.tag[:1] != "V":
        if _is_adjective(verb):
            yield "predicate", verb, verb.head if verb.role == "ccomp" else verb
        return
    complements = [word for each in verb.having(*_COMPLEMENTS) for word in each.with_conjuncts()]
    for word in complements:
        if not word.having(*_SUBJECTS):
            is_plain = verb.lower in _BE or verb.lower in _SENSES
            yield "predicate" if is_plain and word.tag[:2] != "NN" else "complement", word, verb
    if not complements:
        yield "action", verb, verb


def _governors(noun: Word) -> _Found:
    """As in "I love the colour" and "unhappy with the service"."""
    first = noun.first_conjunct
    if first.role == "dobj" and first.head.lower not in _HAVE:
        yield "object", first.head, first.head
    elif first.role == "pobj" and first.head.role == "prep":
        word = first.head.head
        if _is_adjective(word) or first.head.lower in ("with", "about", "by"):
            yield "preposition", word, word.head if word.role in (*_COMPLEMENTS, "dobj") else word


def _beside(noun: Word, words: list[Word]) -> _Found:
    """Notes such as "Staff very friendly" have no verb, and defeat the parser."""
    for word in words[noun.at + 1 : noun.at + 4]:
        if _is_adjective(word) and word.role != "amod":
            yield "beside", word, word
        if word.tag != "RB":
            return


def _tie(rule: str, word: Word, above: Word) -> Tie:
    """The judging word with its adverbs, its negation and, for an action, what follows it."""
    extent = [word.at]
    for child in word.children:
        is_near = abs(child.at - word.at) <= 3 and child.lower not in CONTRASTS
        if is_near and child.role in ("advmod", "npadvmod", "prt", "amod"):
            extent += [child.at, *(each.at for each in child.having("advmod", "det"))]
        elif rule == "action" and child.at > word.at and child.role in ("dobj", "xcomp", "prep"):
            extent += [child.at, *(each.at for each in child.having("pobj", "dobj"))]
    if negator := _negator(word) or _inherited_negator(word, above):
        extent.append(negator.at - (negator.lower in ("n't", "nt")))
    start = max(min(extent), word.at - _LONGEST_OPINION, 0)
    return Tie(rule, word, start, min(max(extent), word.at + _LONGEST_OPINION) + 1)


def _negator(word: Word) -> Word | None:
    for child in word.children:
        is_negator = child.lower in _NEGATORS and child.role != "cc"
        if is_negator and not any(each.lower in ("only", "just") for each in word.children):
            return child
    return None


def _inherited_negator(word: Word, above: Word) -> Word | None:
    """A negation reaches "quiet" in "not clean or quiet", but not in "not big but quiet"."""
    if word.role == "conj" and word.tag[:1] != "V":
        if not any(each.lower in ("or", "nor") for each in word.head.having("cc")):
            return None
        if negator := _negator(word.head):
            return negator
    is_believed = above.role == "ccomp" and above.head.lower in _BELIEFS
    negator = _negator(above) or (_negator(above.head) if is_believed else None)
    return negator if negator and negator.at < word.at else None


def _is_adjective(word: Word) -> bool:
    return word.tag[:2] == "JJ" and word.lower not in DETERMINER_LIKE


def _is_manner(word: Word) -> bool:
    is_adverb = word.tag == "RB" and word.lower.endswith("ly") and word.lower not in _NOT_MANNERS
    return is_adverb or word.lower in _MANNERS
