"""The tokens of feature spec 1, which the parser's words have too. Stored models depend on them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

BREAK = "."
"""Stands for any punctuation that ends a clause. It is a token, but never a term."""
MARKS = (BREAK, "!", "?")
"""Tokens that no bigram and no negation reaches across."""
MAX_WORD_BYTES = 60

_CONTRACTED = "do|does|did|is|are|was|were|has|have|had|could|would|should|ca|wo"
_REWRITES = (
    ("[\u2018\u2019\u00b4`]", "'"),
    (rf"n't\b|\b({_CONTRACTED})nt\b|\b(can)not\b", r"\1\2 not"),
    (r"(\d)[.,:](\d)", r"\1\2"),
    (r"[.,;:()\x{2013}\x{2014}\x{2026}]+|--+|^-$", f" {BREAK} "),
    # Emoji and other symbols are words of their own, and so are clitics such as 's.
    (r"([!?\p{So}])|'(s|m|d|re|ve|ll)\b", r" \1\2 "),
    (r"[^ \pL\pN\pM\p{So}.!?'-]|\x{fe0f}|\x{fffd}", " "),
    (r"(^| )['-]+|['-]+( |$)", " "),
)
# What is left of "can't" and "won't" once "n't" is split off, here or by another tokeniser.
_STEMS, _WHOLE_WORDS = pa.array(["ca", "wo"]), pa.array(["can", "will"])


@dataclass(frozen=True)
class Tokens:
    """A batch of texts as one run of tokens, each an index into the batch's distinct `words`."""

    words: pa.Array
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    """Text `i` is `ids[offsets[i]:offsets[i + 1]]`."""

    def are_among(self, words: tuple[str, ...]) -> NDArray[np.bool_]:
        """For each token, whether it is one of `words`."""
        return pc.is_in(self.words, pa.array(words)).to_numpy(zero_copy_only=False).take(self.ids)

    def to_lists(self) -> list[list[str]]:
        """Each text's tokens as strings."""
        return pa.LargeListArray.from_arrays(self.offsets, self.words.take(self.ids)).to_pylist()


def tokenise(texts: pa.Array) -> Tokens:
    """Split plain texts into lower-case words and marks. A null text has no tokens.

    Only the split at white space touches every character. The rewriting rules then run once for
    each distinct piece, of which a batch has some twenty times fewer than tokens.
    """
    split = pc.ascii_split_whitespace(texts.fill_null(""))
    pieces = pc.dictionary_encode(split.values)
    words, word_ids, words_per_piece = _split_pieces(pieces.dictionary.cast(pa.string()))

    piece_offsets = np.concatenate([[0], np.cumsum(words_per_piece)])
    expanded = pa.ListArray.from_arrays(piece_offsets, word_ids).take(pieces.indices)
    offsets = expanded.offsets.to_numpy()[split.offsets.to_numpy()]
    return Tokens(words, expanded.values.to_numpy(), offsets.astype(np.int64))


def _split_pieces(pieces: pa.Array) -> tuple[pa.Array, pa.Array, NDArray[np.int64]]:
    """Distinct words, the pieces' words as indices into them, and the number in each piece."""
    pieces = pc.utf8_lower(pieces)
    # Most pieces are letters alone, perhaps before a stop or a comma, and need no rule.
    bare = pc.ascii_rtrim(pieces, ".,")
    is_plain = pc.and_(pc.ascii_is_alpha(bare), pc.invert(_may_be_contraction(bare)))
    plain = pc.if_else(pc.equal(bare, pieces), bare, pc.binary_join_element_wise(bare, BREAK, " "))
    rest = pieces.filter(pc.invert(is_plain))
    for pattern, replacement in _REWRITES:
        rest = pc.replace_substring_regex(rest, pattern, replacement)
    split = pc.ascii_split_whitespace(pc.replace_with_mask(plain, pc.invert(is_plain), rest))

    length = pc.binary_length(split.values).to_numpy()
    is_word = (length > 0) & (length <= MAX_WORD_BYTES)
    words = split.values.filter(is_word)
    words = pc.coalesce(_WHOLE_WORDS.take(pc.index_in(words, _STEMS)), words)
    encoded = pc.dictionary_encode(words)
    owners = pc.list_parent_indices(split).to_numpy()[is_word]
    return encoded.dictionary, encoded.indices, np.bincount(owners, minlength=len(pieces))


def _may_be_contraction(pieces: pa.Array) -> pa.Array:
    return pc.or_(pc.ends_with(pieces, "nt"), pc.equal(pieces, "cannot"))
