"""From a batch of reviews to the things that each names, and the words that may judge them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from spacy.lang.en.lemmatizer import EnglishLemmatizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from sdams_spark.parse.grammar import CONTRASTS, word_set
from sdams_spark.parse.model_files import locate_model
from sdams_spark.parse.opinions.rules import Tie, Word, as_note, as_written, things_in, words_of
from sdams_spark.parse.opinions.schema import (
    CANDIDATE,
    LISTED,
    NOT_ASSERTED,
    UNDER_CONS,
    UNDER_PROS,
)
from sdams_spark.parse.pipeline import (
    MAX_SENTENCE_CHARS,
    load_pipeline,
    on_one_thread,
    split_sentences,
)
from sdams_spark.settings.sections import ParseSettings
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.keys import on_one_line
from sdams_spark.text.side_headings import without_side_headings

_CLAUSE_ENDS = CONTRASTS | {",", ";", ":", "(", ")", "while", "except"}
_CLAUSE_REACH = 8
_SPLIT_NEGATION = re.compile(r" ?n ?['\u2019] ?t\b", re.IGNORECASE | re.ASCII)

_Lemma = Callable[[str, str], str]

_DETERMINERS = {
    **dict.fromkeys(("this", "these"), "this"),
    **dict.fromkeys(("my", "our", "your", "his", "her"), "someone's"),
    "the": "the",
}
_ROLES = {"ROOT": "heading", "pobj": "after preposition", "attr": "after is", "dobj": "after verb"}
_OTHERS = word_set("other another old previous last most many some any all every first")
_UNREAL = word_set("would 'd could should might may if unless hope hoping hoped expected want need")
_WISHES = word_set("wish wished wishing")
_DEGREES = word_set("very so really extremely super quite pretty absolutely highly too")
_CIRCUMSTANCES = word_set(
    "time times day days week weeks month months year years hour hours minute minutes night way "
    "ways thing things reason review reviews star stars problem problems issue issues complaint "
    "complaints job idea luck part end side fact point people person son daughter wife husband "
    "kid kids child children friend friends family mom mother father sister brother grandson "
    "granddaughter"
)


class Sentence(NamedTuple):
    row: int
    text: str
    side: int = 0
    """That of its heading."""
    unreal: tuple[range, ...] = ()
    """The characters of its questions, conditions, wishes and greetings."""


@on_one_thread
def find_opinions(
    texts: pa.Array, settings: ParseSettings, reads_layout: bool = True
) -> pa.ListArray:
    """For each plain text, a list of `CANDIDATE`."""
    sentences = _sentences_of(texts, reads_layout)
    # Tokenised text has "did n't" or "didn 't", and the parser knows only "didn't".
    mended = (_SPLIT_NEGATION.sub("n't", sentence.text) for sentence in sentences)
    docs = load_pipeline(settings.model).annotate(list(mended))
    lemma, seen = _lemmatiser(settings.model), Counter[int]()
    found: list[list[tuple]] = [[] for _ in range(len(texts))]
    for sentence, doc in zip(sentences, docs, strict=True):
        words = words_of(doc)
        note = as_note(words) if reads_layout else None
        things = [(note[0], "NOUN", [note[1]])] if note else things_in(words, sentence.side)
        for name, part_of_speech, ties in things:
            thing = (seen[sentence.row], name[-1].at, *_spellings(name, part_of_speech, lemma))
            said = [_opinion(name[-1], tie, words, sentence) for tie in ties]
            found[sentence.row] += [(*thing, *each) for each in said or [("", "", "", [])]]
        seen[sentence.row] += 1
    return pa.array(found, pa.list_(CANDIDATE))


def _sentences_of(texts: pa.Array, reads_layout: bool) -> list[Sentence]:
    """Models of releases 0.1 and 0.2 read no layout, so their texts are split by punctuation."""
    if not reads_layout:
        sentences, rows = split_sentences(on_one_line(without_side_headings(texts)))
        return list(map(Sentence, rows.tolist(), sentences.to_pylist()))
    found, written = split_clauses(texts, "en"), texts.cast(pa.large_binary()).to_pylist()
    columns = (found.sentences, found.rows, found.sides, found.starts, found.ends, found.is_unreal)
    sentences = []
    for (_, row, side), own in groupby(np.array(columns).T.tolist(), lambda each: each[:3]):
        clauses = [each[3:] for each in own]
        is_long = clauses[-1][1] - clauses[0][0] > MAX_SENTENCE_CHARS
        for part in [[each] for each in clauses] if is_long else [clauses]:
            sentences.append(_sentence(row, side, written[row], part))
    return sentences


def _sentence(row: int, side: int, text: bytes, clauses: list[list[int]]) -> Sentence:
    def up_to(end: int) -> str:
        return " ".join(text[clauses[0][0] : end].decode().split())

    unreal = (range(len(up_to(a)), len(up_to(b))) for a, b, is_unreal in clauses if is_unreal)
    return Sentence(row, up_to(clauses[-1][1])[:MAX_SENTENCE_CHARS], side, tuple(unreal))


def _spellings(name: list[Word], part_of_speech: str, lemma: _Lemma) -> tuple[str, str, str]:
    """A candidate's `aspect`, `head` and `modifier`."""
    aspect, word = as_written(name), name[-1]
    is_inflected = part_of_speech == "VERB" or word.tag[-1] == "S"
    head = lemma(word.lower, part_of_speech) if is_inflected else word.lower
    *modifiers, last = aspect.lower().split()
    head = last.removesuffix(word.lower) + head if "-" in last else head
    return aspect, head, "".join(modifiers[-1:])


def _opinion(
    thing: Word, tie: Tie, words: list[Word], sentence: Sentence
) -> tuple[str, str, str, list[str]]:
    """A candidate's `rule`, `opinion`, `clause` and `cues`."""
    opinion, cues = as_written(words[tie.start : tie.end]), list(_cues(thing, tie, words))
    if sentence.side:
        cues.append(UNDER_PROS if sentence.side > 0 else UNDER_CONS)
        opinion = ("pro" if sentence.side > 0 else "con") if tie.rule == LISTED else opinion
    place = sum(len(word.written) for word in words[: tie.word.at])
    cues += [NOT_ASSERTED] * any(place in each for each in sentence.unreal)
    return tie.rule, opinion, _clause(tie, words), cues


def _clause(tie: Tie, words: list[Word]) -> str:
    """The words around the opinion, as far as a comma or a contrast."""
    start, end = tie.start, tie.end
    while start > max(tie.start - _CLAUSE_REACH, 0) and not _ends_clause(words[start - 1]):
        start -= 1
    while end < min(tie.end + _CLAUSE_REACH, len(words)) and not _ends_clause(words[end]):
        end += 1
    return as_written(words[start:end])


def _ends_clause(word: Word) -> bool:
    return word.lower in _CLAUSE_ENDS or (word.role == "cc" and word.head.tag[:1] == "V")


@lru_cache(maxsize=1)
def _lemmatiser(model: str) -> _Lemma:
    """The pipeline's own tables, applied to the few words that need them."""
    lemmatiser = EnglishLemmatizer(Vocab(), None, mode="rule")
    if not (folder := locate_model(model) / "lemmatizer").is_dir():
        return lambda word, _: word
    lemmatiser.from_disk(folder, exclude=["vocab"])

    @lru_cache(maxsize=50_000)
    def lemma(word: str, part_of_speech: str) -> str:
        lemmatiser.cache.clear()
        return lemmatiser.lemmatize(Doc(lemmatiser.vocab, [word], pos=[part_of_speech])[0])[0]

    return lemma


def _cues(thing: Word, tie: Tie, words: list[Word]) -> Iterator[str]:
    """Binary features of an aspect and its opinion, which mean the same in every domain."""
    beside = {child.lower for child in thing.children}
    before = {word.lower for word in words[max(tie.start - 8, 0) : tie.word.at]}
    opinion = {word.lower for word in words[tie.start : tie.end]}
    yield from sorted({_DETERMINERS[word] for word in beside & _DETERMINERS.keys()})
    if thing.tag[:2] == "NN" and (role := _ROLES.get(thing.first_conjunct.role)):
        yield role
    facts = {
        "name": thing.tag[:3] == "NNP",
        "another": not _OTHERS.isdisjoint(beside),
        "circumstance": thing.lower in _CIRCUMSTANCES,
        "has object": thing.tag[:1] == "V" and bool(thing.having("dobj", "ccomp")),
        "has subject": any(each.tag[:2] == "NN" for each in thing.having("nsubj", "nsubjpass")),
        "far apart": abs(tie.word.at - thing.at) > 5,
        "modified after": tie.rule == "modifier" and tie.word.at > thing.at,
        "of something": "of" in beside,
        "unreal": not _UNREAL.isdisjoint(before) or words[-1].lower == "?",
        "wish": not _WISHES.isdisjoint(before),
        "graded": not _DEGREES.isdisjoint(opinion),
        "too": "too" in opinion and tie.word.tag[:1] != "V",
        "compared": tie.word.tag in ("JJR", "RBR"),
        "subordinate": _is_subordinate(thing),
        "short sentence": len(words) <= 8,
    }
    yield from (name for name, holds in facts.items() if holds)


def _is_subordinate(word: Word) -> bool:
    while word.head is not word and word.role not in ("advcl", "relcl", "xcomp", "acl", "pcomp"):
        word = word.head
    return word.head is not word
