"""From a batch of reviews to the things that each names, and the words that may judge them."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc
from spacy.lang.en.lemmatizer import EnglishLemmatizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from sdams_spark.parse.grammar import CONTRASTS
from sdams_spark.parse.model_files import locate_model
from sdams_spark.parse.opinions.cues import cues_of
from sdams_spark.parse.opinions.rules import (
    Tie,
    is_hyphenated,
    is_thing,
    ties_of_thing,
    ties_of_verb,
)
from sdams_spark.parse.opinions.schema import ARROW_TYPE, Candidate
from sdams_spark.parse.opinions.tree import Word, as_written, words_of
from sdams_spark.parse.pipeline import load_pipeline, on_one_thread
from sdams_spark.parse.sentences import split_sentences
from sdams_spark.settings.parse import ParseSettings

_CLAUSE_ENDS = CONTRASTS | {",", ";", ":", "(", ")", "while", "except"}
_CLAUSE_REACH, _LONGEST_ASPECT = 8, 3

_Lemma = Callable[[str, str], str]


@on_one_thread
def find_opinions(texts: pa.Array, settings: ParseSettings) -> pa.ListArray:
    """For each plain text, its `Candidate`s."""
    sentences, rows = split_sentences(texts)
    # Tokenised text has "did n't" or "didn 't", and the parser knows only "didn't".
    sentences = pc.replace_substring_regex(sentences, r"(?i) ?n ?['\x{2019}] ?t\b", "n't")
    docs = load_pipeline(settings.model).annotate(sentences.to_pylist())
    lemma, seen = _lemmatiser(settings.model), Counter[int]()
    found: list[list[Candidate]] = [[] for _ in range(len(texts))]
    for row, doc in zip(rows.tolist(), docs, strict=True):
        found[row] += _candidates(words_of(doc), seen[row], lemma)
        seen[row] += 1
    return pa.array(found, ARROW_TYPE)


def _candidates(words: list[Word], sentence: int, lemma: _Lemma) -> Iterator[Candidate]:
    for word in words:
        if is_thing(word, words):
            ties, name = ties_of_thing(word, words), _name(word, words)
            head = lemma(word.lower, "NOUN") if word.tag[-1] == "S" else word.lower
        elif word.tag[:1] == "V" and (ties := ties_of_verb(word)):
            name, head = [word], lemma(word.lower, "VERB")
        else:
            continue
        aspect = as_written(name)
        *modifiers, last = aspect.lower().split()
        head = last.removesuffix(word.lower) + head if "-" in last else head
        thing = (sentence, word.at, aspect, head, "".join(modifiers[-1:]))
        for tie in ties:
            opinion, cues = as_written(words[tie.start : tie.end]), list(cues_of(word, tie, words))
            yield Candidate(*thing, tie.rule, opinion, _clause(tie, words), cues)
        if not ties:
            yield Candidate(*thing, "", "", "", [])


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
