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

from sdams_spark.parse.grammar import CONTRASTS
from sdams_spark.parse.model_files import locate_model
from sdams_spark.parse.opinions.cues import cues_of
from sdams_spark.parse.opinions.notes import as_note, is_listed
from sdams_spark.parse.opinions.rules import (
    Tie,
    is_hyphenated,
    is_thing,
    ties_of_thing,
    ties_of_verb,
)
from sdams_spark.parse.opinions.schema import (
    ARROW_TYPE,
    LISTED,
    NOT_ASSERTED,
    UNDER_CONS,
    UNDER_PROS,
    Candidate,
)
from sdams_spark.parse.opinions.tree import Word, as_written, words_of
from sdams_spark.parse.pipeline import load_pipeline, on_one_thread
from sdams_spark.parse.sentences import MAX_SENTENCE_CHARS, split_sentences
from sdams_spark.settings.sections import ParseSettings
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.keys import on_one_line
from sdams_spark.text.side_headings import without_side_headings

_CLAUSE_ENDS = CONTRASTS | {",", ";", ":", "(", ")", "while", "except"}
_CLAUSE_REACH, _LONGEST_ASPECT = 8, 3
_SPLIT_NEGATION = re.compile(r" ?n ?['\u2019] ?t\b", re.IGNORECASE | re.ASCII)

_Lemma = Callable[[str, str], str]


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
    """For each plain text, its `Candidate`s."""
    sentences = _sentences_of(texts, reads_layout)
    # Tokenised text has "did n't" or "didn 't", and the parser knows only "didn't".
    mended = (_SPLIT_NEGATION.sub("n't", sentence.text) for sentence in sentences)
    docs = load_pipeline(settings.model).annotate(list(mended))
    lemma, seen = _lemmatiser(settings.model), Counter[int]()
    found: list[list[Candidate]] = [[] for _ in range(len(texts))]
    for sentence, doc in zip(sentences, docs, strict=True):
        words = words_of(doc)
        note = as_note(words) if reads_layout else None
        things = [(note[0], "NOUN", [note[1]])] if note else _things(words, sentence.side)
        for name, part_of_speech, ties in things:
            thing = (seen[sentence.row], name[-1].at, *_spellings(name, part_of_speech, lemma))
            said = [_opinion(name[-1], tie, words, sentence) for tie in ties]
            found[sentence.row] += [Candidate(*thing, *each) for each in said or [("", "", "", [])]]
        seen[sentence.row] += 1
    return pa.array(found, ARROW_TYPE)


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


def _things(words: list[Word], side: int) -> Iterator[tuple[list[Word], str, list[Tie]]]:
    """Each thing's name, its part of speech, and its ties."""
    for word in words:
        if is_thing(word, words):
            ties, name = ties_of_thing(word, words), _name(word, words)
            if side and not ties and is_listed(word):
                ties = [Tie(LISTED, word, name[0].at, word.at + 1)]
            yield name, "NOUN", ties
        elif word.tag[:1] == "V" and (ties := ties_of_verb(word)):
            yield [word], "VERB", ties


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
    opinion, cues = as_written(words[tie.start : tie.end]), list(cues_of(thing, tie, words))
    if sentence.side:
        cues.append(UNDER_PROS if sentence.side > 0 else UNDER_CONS)
        opinion = ("pro" if sentence.side > 0 else "con") if tie.rule == LISTED else opinion
    place = sum(len(word.written) for word in words[: tie.word.at])
    cues += [NOT_ASSERTED] * any(place in each for each in sentence.unreal)
    return tie.rule, opinion, _clause(tie, words), cues


def _name(noun: Word, words: list[Word]) -> list[Word]:
    """The noun with the nouns that lead up to it: "battery life", "wi-fi"."""
    start = noun.at
    for _ in range(_LONGEST_ASPECT - 1):
        if is_hyphenated(words, start - 1):
            start -= 2
        elif start and words[start - 1].role == "compound" and words[start - 1].tag[:2] != "JJ":
            start -= 1
    return words[start : noun.at + 1]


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
