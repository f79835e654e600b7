"""Each word of a review with its tag group, for the feature ensemble."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.parse.pipeline import load_pipeline, on_one_thread
from sdams_spark.parse.sentences import lists_by_row, split_sentences
from sdams_spark.text.markup import TAG_BREAK
from sdams_spark.text.terms.specs import GROUP_MARK
from sdams_spark.text.terms.tokeniser_1 import MARKS, tokenise

_TAG_GROUPS = {"JJ": "J", "RB": "J", "VB": "V", "NN": "N"}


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
