"""From a batch of reviews to what the parser finds in each: relations, or tagged words."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from spacy.tokens import Doc

from sdams_spark.settings.parse import DEFAULT_RULES, ParseSettings
from sdams_spark.text.grammar import RULES
from sdams_spark.text.pipeline import load_pipeline, on_one_thread
from sdams_spark.text.rules import Relation, find_relations
from sdams_spark.text.screening import likely_passages
from sdams_spark.text.sentences import split_sentences
from sdams_spark.text.specs import GROUP_MARK
from sdams_spark.text.tag_screening import mend_lists, worth_parsing
from sdams_spark.text.tokens import MARKS, tokenise

_RELATION = pa.struct([("term_a", pa.string()), ("term_b", pa.string()), ("coherent", pa.bool_())])
_TAG_GROUPS = {"JJ": "J", "RB": "J", "VB": "V", "NN": "N"}


@on_one_thread
def extract_relations(texts: pa.Array, settings: ParseSettings) -> pa.ListArray:
    """For each plain text, a list of (term_a, term_b, coherent) with term_a < term_b."""
    found = list(relations_by_row(texts, settings))
    terms = _as_terms({phrase for _, relation in found for phrase in relation[:2]})
    owners, relations = [], []
    for row, (a, b, coherent, _) in found:
        if a in terms and b in terms and terms[a] != terms[b]:
            owners.append(row)
            relations.append((*sorted((terms[a], terms[b])), coherent))
    return _grouped(pa.array(relations, _RELATION), np.array(owners), len(texts))


def relations_by_row(texts: pa.Array, settings: ParseSettings) -> Iterator[tuple[int, Relation]]:
    pipeline, rules = load_pipeline(settings.model), RULES[settings.rules or DEFAULT_RULES]
    is_mended = settings.rules != "paper"
    sentences, rows = split_sentences(texts)
    if is_mended:  # The tagger takes "n't" with a curly apostrophe for a number.
        sentences = pc.replace_substring(sentences, "\u2019", "'")
    if pipeline.word_classes and not settings.full:
        sentences, origins = likely_passages(sentences, pipeline.word_classes, rules)
        rows = rows[origins]

    def to_parse(docs: list[Doc]) -> list[Doc]:
        if is_mended:
            mend_lists(docs)
        return docs if settings.full else worth_parsing(docs, rules)

    for row, doc in zip(rows, pipeline.annotate(sentences.to_pylist(), to_parse), strict=True):
        if doc.has_annotation("DEP"):
            yield from ((row, relation) for relation in find_relations(doc, rules))


@on_one_thread
def tag_words(texts: pa.Array, model: str) -> pa.ListArray:
    """For each plain text, its words with their tag groups, such as `good/J`."""
    sentences, rows = split_sentences(texts)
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
    return _grouped(terms, np.array([row for row, _, _ in tagged])[sources], len(texts))


def _as_terms(phrases: set[str]) -> dict[str, str]:
    """Each of the parser's phrases that the tokeniser reads as one word or one bigram."""
    tokenised = tokenise(pa.array(list(phrases), pa.string())).to_lists()
    return {
        phrase: " ".join(words)
        for phrase, words in zip(phrases, tokenised, strict=True)
        if len(words) == phrase.count(" ") + 1 and not set(words) & set(MARKS)
    }


def _grouped(values: pa.Array, owners: NDArray, rows: int) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.searchsorted(owners, np.arange(rows + 1)), values)
