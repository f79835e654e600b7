"""Rules that tie each aspect in a parsed sentence to its possible opinion words.

The rules favour recall. `aspects/judge.py` later decides which ties are real opinions.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from spacy.tokens import Doc

from sdams_spark.parse.grammar import CONTRASTS, DETERMINER_LIKE, NEGATORS, word_set
from sdams_spark.parse.opinions.schema import LISTED, NOTE
from sdams_spark.text.languages import load_language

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
_LONGEST_ASPECT, _LONGEST_OPINION = 3, 8

_SEPARATOR = re.compile(r"[:=\u2013\u2014-]+")
_LONGEST_LABEL, _LONGEST_REMARK = 4, 5
_DEGREES = word_set("very really so too quite not a bit all always")
_THINGS_TOO = word_set("value quality care friend friends welcome benefits")
_NO_THINGS = word_set("update edit note ps verdict result conclusion summary overall")


@dataclass(slots=True, eq=False)
class Word:
    """A token of a parsed sentence. Rules walk these several times faster than spaCy's own."""

    at: int
    written: str
    """With the space that follows it."""
    lower: str
    tag: str
    role: str
    head: "Word" = field(init=False, repr=False)
    children: list["Word"] = field(default_factory=list, repr=False)

    def having(self, *roles: str) -> list["Word"]:
        return [child for child in self.children if child.role in roles]

    def with_conjuncts(self) -> Iterator["Word"]:
        """This word, and those that "and", "but" or a comma add after it."""
        yield self
        for child in self.having("conj"):
            yield from child.with_conjuncts()

    @property
    def first_conjunct(self) -> "Word":
        """The word whose role this one shares: "food" for "wine" in "the food and wine"."""
        word = self
        while word.role == "conj" and word.head.tag[:1] == word.tag[:1]:
            word = word.head
        return word


def words_of(doc: Doc) -> list[Word]:
    strings, words = doc.vocab.strings, []
    rows = doc.to_array(["ORTH", "SPACY", "TAG", "DEP", "HEAD"])
    for at, (orth, space, tag, role, _) in enumerate(rows.tolist()):
        text = strings[orth]
        lower = text.lower().replace("\u2019", "'")
        words.append(Word(at, text + " " * space, lower, strings[tag], strings[role]))
    for word, offset in zip(words, rows[:, 4].astype("int64").tolist(), strict=True):
        word.head = words[word.at + offset]
        if offset:
            word.head.children.append(word)
    return words


def as_written(words: list[Word]) -> str:
    return "".join([word.written for word in words]).rstrip()


class Tie(NamedTuple):
    """The opinion is `words[start:end]`, and `word` is its centre."""

    rule: str
    word: Word
    start: int
    end: int


def things_in(words: list[Word], side: int) -> Iterator[tuple[list[Word], str, list[Tie]]]:
    """For each aspect: its words, its part of speech, and its links to opinion words."""
    for word in words:
        if _is_thing(word, words):
            found = [*_modifiers(word), *_statements(word, words), *_governors(word)]
            ties, name = [_tie(*each) for each in found or _beside(word, words)], _name(word, words)
            if side and not ties and _is_listed(word):
                ties = [Tie(LISTED, word, name[0].at, word.at + 1)]
            yield name, "NOUN", ties
        elif word.tag[:1] == "V" and (ties := _ties_of_verb(word)):
            yield [word], "VERB", ties


def _name(noun: Word, words: list[Word]) -> list[Word]:
    """The noun with the nouns that lead up to it: "battery life", "wi-fi"."""
    start = noun.at
    for _ in range(_LONGEST_ASPECT - 1):
        if _is_hyphenated(words, start - 1):
            start -= 2
        elif start and words[start - 1].role == "compound" and words[start - 1].tag[:2] != "JJ":
            start -= 1
    return words[start : noun.at + 1]


def _is_listed(noun: Word) -> bool:
    """Whether it is an item in its own right, as both are in "legroom, crew"."""
    word = noun
    while word.role in ("conj", "appos", "dep", "npadvmod"):
        word = word.head
    return word.head is word and word.tag[:2] not in ("MD", "JJ") and not word.having("nsubj")


def _is_thing(word: Word, words: list[Word]) -> bool:
    """Whether the word is a noun, and the last of its compound."""
    if word.tag[:2] != "NN" or word.lower in _PRONOUNS or not word.lower[0].isalpha():
        return False
    is_inside = word.role in ("compound", "amod", "nmod") and word.head.tag[:2] == "NN"
    return len(word.lower) > 1 and not is_inside and not _is_hyphenated(words, word.at + 1)


def _is_hyphenated(words: list[Word], at: int) -> bool:
    """Whether there is a hyphen here, inside a word such as "wi-fi"."""
    return 0 < at < len(words) - 1 and words[at].written == "-" and words[at - 1].written.isalpha()


def _ties_of_verb(verb: Word) -> list[Tie]:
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


def as_note(words: list[Word]) -> tuple[list[Word], Tie] | None:
    """The thing's name and what is said of it, if the sentence is a label and a short remark.

    Such notes have too little grammar to parse: "Food: awful", "staff friendly".
    """
    end = len(words)
    while end and words[end - 1].lower in ".!":
        end -= 1
    # The tagger takes a capitalised adjective for a part of the name: "Spotless showers".
    is_mistagged = 1 < end <= _LONGEST_LABEL and words[0].tag[:2] == "NN" == words[end - 1].tag[:2]
    if is_mistagged and _judges(words[0].lower) and _is_name(words[1:end]):
        return words[1:end], Tie(NOTE, words[0], 0, 1)
    for size in range(1, min(_LONGEST_LABEL + 1, end)):
        mark = words[size]
        is_marked = bool(_SEPARATOR.fullmatch(mark.lower)) and mark.written[-1] == " "
        name, remark = words[:size], words[size + is_marked : end]
        is_remark = 0 < len(remark) <= _LONGEST_REMARK and _is_remark(remark, is_marked)
        if is_remark and _is_name(name):
            return name, Tie(NOTE, remark[-1], remark[0].at, end)
    return None


def _is_name(words: list[Word]) -> bool:
    english = load_language("en")
    parts = as_written(words).lower().split()
    unfit = {*english.function_words, *english.negators, *english.conjunctions, *_NO_THINGS}
    has_a_noun = words[0].tag[:2] not in ("RB", "UH", "IN", "CC") and words[-1].lower != "-"
    return has_a_noun and all(
        part.replace("-", "").isalpha() and part not in unfit and not _judges(part)
        for part in parts
    )


def _is_remark(remark: list[Word], is_marked: bool) -> bool:
    """After a colon or a dash, it must name no thing of its own. With neither, it is one word."""
    if is_marked:
        return not any(word.tag[:2] == "NN" and not _judges(word.lower) for word in remark[1:])
    *degrees, last = remark
    is_a_judgement = last.tag == "JJ" or (_judges(last.lower) and last.tag[:2] != "RB")
    return is_a_judgement and all(word.lower in _DEGREES for word in degrees)


def _judges(word: str) -> bool:
    return word in load_language("en").seeds and word not in _THINGS_TOO
