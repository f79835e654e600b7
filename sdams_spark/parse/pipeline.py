"""Cuts reviews into sentences, and tags or parses them with the one spaCy pipeline of a process."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import spacy
from numpy.typing import NDArray
from spacy.attrs import IDS
from spacy.tokens import Doc
from thinc.api import NumpyOps
from threadpoolctl import threadpool_limits

from sdams_spark.common.errors import InputError
from sdams_spark.parse.model_files import locate_model
from sdams_spark.parse.tok2vec import Tok2Vec
from sdams_spark.parse.word_classes import WordClasses
from sdams_spark.text.markup import TAG_BREAK
from sdams_spark.text.terms.specs import GROUP_MARK
from sdams_spark.text.terms.tokeniser_1 import MARKS, tokenise

_UNUSED = ["ner", "lemmatizer", "attribute_ruler", "senter"]
_WORD_ATTRIBUTES = ["NORM", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE", "LOWER", "IS_ALPHA"]
"""All that the small pipeline and the rules read. spaCy computes two dozen for each new word."""
_BATCH_SENTENCES = 256
_MAX_CACHED_WORDS = 250_000

on_one_thread = threadpool_limits.wrap(1)  # Spark runs one of these processes for each core.

_TAG_GROUPS = {"JJ": "J", "RB": "J", "VB": "V", "NN": "N"}

MAX_SENTENCE_CHARS = 1000


class Pipeline:
    """A tagger and a parser. `en_core_web_sm` and its like also get the faster paths."""

    def __init__(self, model: str) -> None:
        nlp = self._nlp = spacy.load(locate_model(model), exclude=_UNUSED)
        if nlp.lang != "en" or not {"tagger", "parser"} <= set(nlp.pipe_names):
            raise InputError(
                f"The spaCy pipeline '{model}' is not an English one with a tagger and a parser. "
                "Set parse.model to one that is, such as en_core_web_sm."
            )
        numpy_blas = NumpyOps(use_blis=False)
        for _, component in nlp.pipeline:
            for layer in component.model.walk() if hasattr(component, "model") else ():
                layer.ops = numpy_blas
        self._encoder = self.word_classes = None
        if Tok2Vec.fits(nlp):
            nlp.tokenizer.max_cache_size = _MAX_CACHED_WORDS  # type: ignore[union-attr]
            getters = nlp.vocab.lex_attr_getters  # type: ignore[attr-defined]
            for unused in getters.keys() - map(IDS.get, _WORD_ATTRIBUTES):
                del getters[unused]
            self._encoder = Tok2Vec(nlp)
            self.word_classes = WordClasses(nlp, self._encoder)

    @property
    def is_overgrown(self) -> bool:
        """Whether its caches of words have outgrown their bound."""
        screened = self.word_classes.words_seen if self.word_classes else 0
        return len(self._nlp.vocab) > _MAX_CACHED_WORDS or screened > 4 * _MAX_CACHED_WORDS

    def annotate(
        self, sentences: Sequence[str], to_parse: Callable[[list[Doc]], list[Doc]] = list
    ) -> Iterator[Doc]:
        """Each sentence with its tags, and with a parse if `to_parse` picks it from its batch."""
        for start in range(0, len(sentences), _BATCH_SENTENCES):
            batch = sentences[start : start + _BATCH_SENTENCES]
            docs = [self._nlp.make_doc(" ".join(sentence.split()) or ".") for sentence in batch]
            if self._encoder:
                self._encoder.annotate(docs)
            disabled = ["parser", "tok2vec"] if self._encoder else ["parser"]
            docs = list(self._nlp.pipe(docs, batch_size=len(docs), disable=disabled))
            parser = self._nlp.get_pipe("parser")
            list(parser.pipe(to_parse(docs), batch_size=len(docs)))  # type: ignore[attr-defined]
            yield from docs


_load = lru_cache(maxsize=1)(Pipeline)


def load_pipeline(model: str) -> Pipeline:
    """The process's pipeline, loaded anew when an endless stream of new words has bloated it."""
    if _load(model).is_overgrown:
        _load.cache_clear()
    return _load(model)


@on_one_thread
def tag_words(texts: pa.Array, model: str) -> pa.ListArray:
    """For each plain text, its words with their tag groups, such as `good/J`."""
    sentences, rows = split_sentences(pc.replace_substring(texts, TAG_BREAK, " "))
    docs = load_pipeline(model).annotate(sentences.to_pylist(), to_parse=lambda _: [])
    tagged = [
        (row, token.text, _TAG_GROUPS.get(token.tag_[:2], "O"))
        for row, doc in zip(rows, docs, strict=True)
        for token in doc
    ]
    tokens = tokenise(pa.array([text for _, text, _ in tagged], pa.string()))
    is_word = ~tokens.are_among(MARKS)
    sources = np.repeat(np.arange(len(tagged)), np.diff(tokens.offsets))[is_word]
    groups = pa.array([group for _, _, group in tagged], pa.string()).take(sources)
    terms = pc.binary_join_element_wise(tokens.words.take(tokens.ids[is_word]), groups, GROUP_MARK)
    return lists_by_row(terms, np.array([row for row, _, _ in tagged])[sources], len(texts))


def split_sentences(texts: pa.Array) -> tuple[pa.Array, NDArray[np.int64]]:
    """The texts' sentences, and the row that each came from.

    Cutting by punctuation before the parse makes a sentence's parse independent of its
    neighbours, so leaving one out cannot change what is found in another.
    """
    texts = texts.cast(pa.large_string()).fill_null("")
    for mark in ".!?":
        texts = pc.replace_substring(texts, f"{mark} ", f"{mark}\n")
    # Dumps that dropped line breaks run sentences together: "a good read.One thing".
    texts = pc.replace_substring_regex(texts, r"([.!?])([A-Z][a-z ])", "\\1\n\\2")
    split = pc.split_pattern(texts, "\n")
    sentences, rows = split.values, pc.list_parent_indices(split).to_numpy()

    is_long = pc.greater(pc.binary_length(sentences), MAX_SENTENCE_CHARS)
    if pc.any(is_long).as_py():
        wrapped = pc.replace_substring_regex(
            sentences.filter(is_long), r"(.{1,500}(?:\s|$)|.{500})", "\\1\n"
        )
        split = pc.split_pattern(pc.replace_with_mask(sentences, is_long, wrapped), "\n")
        sentences, rows = split.values, rows[pc.list_parent_indices(split).to_numpy()]
    return sentences, rows


def lists_by_row(values: pa.Array, owners: NDArray, rows: int) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.searchsorted(owners, np.arange(rows + 1)), values)
