"""From a batch of reviews to the relations that the parser finds in each."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from spacy.tokens import Doc

from sdams_spark.parse.grammar import RULES
from sdams_spark.parse.graph.rules import Relation, find_relations
from sdams_spark.parse.graph.tag_screening import mend_lists, worth_parsing
from sdams_spark.parse.graph.word_screening import likely_passages
from sdams_spark.parse.pipeline import load_pipeline, on_one_thread
from sdams_spark.parse.sentences import lists_by_row, split_sentences
from sdams_spark.settings.sections import DEFAULT_RULES, ParseSettings
from sdams_spark.text.terms.tokeniser_1 import MARKS, tokenise

_RELATION = pa.struct([("term_a", pa.string()), ("term_b", pa.string()), ("coherent", pa.bool_())])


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
    return lists_by_row(pa.array(relations, _RELATION), np.array(owners), len(texts))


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


def _as_terms(phrases: set[str]) -> dict[str, str]:
    """Each of the parser's phrases that the tokeniser reads as one word or one bigram."""
    tokenised = tokenise(pa.array(list(phrases), pa.string())).to_lists()
    return {
        phrase: " ".join(words)
        for phrase, words in zip(phrases, tokenised, strict=True)
        if len(words) == phrase.count(" ") + 1 and not set(words) & set(MARKS)
    }
