"""Cuts reviews into the sentences that the parser takes one at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

MAX_SENTENCE_CHARS = 1000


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
