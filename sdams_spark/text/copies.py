"""What a copy is: a long text with another's wording, or with most of its terms."""

import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sdams_spark.text.batching import utf8_bytes
from sdams_spark.text.compiling import cached_compiler

_compiled = cached_compiler(__name__)
MIN_COPY_BYTES = 40
"""Many people write the same few words, so a shorter text is nobody's copy."""
_BANDS, _HASHES_PER_BAND = 16, 3
_FEWEST_IN_A_CAMPAIGN, _FEWEST_TERMS = 10, 14
"""Words and bigrams of about `MIN_COPY_BYTES`. Shorter texts are alike by chance."""
_NEAR = 0.55
"""The share of two texts' terms that both must have."""


def wordings(texts: pa.Array) -> NDArray[np.int64]:
    """A hash of each text without its case, spaces, punctuation and digits.

    Texts of `MIN_COPY_BYTES` or more that have the same wording are copies of each other.
    """
    return _hash_letters(*utf8_bytes(texts), _letters())


def originals(terms: sparse.csr_array, sides: NDArray) -> tuple[NDArray[np.int64], NDArray]:
    """For each row of (texts, terms): itself, or an earlier one on its side that it nearly copies.

    Also their Jaccard index. Both are estimated by MinHash.
    """
    later, earlier, likeness = _candidates(terms, sides)
    found, nearest = np.arange(terms.shape[0]), np.zeros(terms.shape[0])
    np.minimum.at(found, later[likeness >= _NEAR], earlier[likeness >= _NEAR])
    np.maximum.at(nearest, later, likeness)
    return found, nearest


def campaigns(terms: sparse.csr_array) -> NDArray[np.int64]:
    """For each row of (texts, terms): a number for its large family of near copies, or -1."""
    later, earlier, likeness = _candidates(terms, np.zeros(size := terms.shape[0]))
    is_long = np.diff(terms.indptr) >= _FEWEST_TERMS
    is_near = (likeness >= _NEAR) & is_long[later] & is_long[earlier]
    links = sparse.coo_array((likeness[is_near], (later[is_near], earlier[is_near])), (size, size))
    _, family = connected_components(links, directed=False)
    return np.where(np.bincount(family)[family] >= _FEWEST_IN_A_CAMPAIGN, family, -1)


def _candidates(terms: sparse.csr_array, sides: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Pairs of a row and an earlier one that agree in a band of hashes, and their Jaccard index."""
    rng = np.random.default_rng(0)
    codes = rng.integers(2**32, size=terms.shape[1], dtype=np.uint32)
    factors = rng.integers(2**32, size=_BANDS * _HASHES_PER_BAND, dtype=np.uint32) | 1
    rows, pairs = np.flatnonzero(np.diff(terms.indptr)), []
    signatures = _least_hashes(terms.indptr, codes[terms.indices], factors)[rows]
    mixers = rng.integers(2**62, size=_HASHES_PER_BAND)
    for band in np.split(signatures, _BANDS, axis=1):
        keys = band @ mixers + sides[rows].astype(int)
        _, first, bucket = np.unique(keys, return_index=True, return_inverse=True)
        later = np.flatnonzero(first[bucket] != np.arange(len(rows)))
        earlier = first[bucket[later]]
        likeness = (signatures[later] == signatures[earlier]).mean(axis=1)
        pairs.append((rows[later], rows[earlier], likeness))
    later, earlier, likeness = map(np.concatenate, zip(*pairs, strict=True))
    return later, earlier, likeness


@_compiled
def _least_hashes(indptr: NDArray, codes: NDArray, factors: NDArray) -> NDArray[np.uint32]:
    least = np.full((len(indptr) - 1, len(factors)), 2**32 - 1, np.uint32)
    for row in range(len(least)):
        own = least[row]
        for code in codes[indptr[row] : indptr[row + 1]]:
            for at in range(len(factors)):
                own[at] = min(own[at], np.uint32(code * factors[at]))
    return least


@cache
def _letters() -> NDArray[np.uint16]:
    """The lower case of each of the first 65,536 characters, or 0 if a wording leaves it out."""
    return np.array(
        [
            0 if unicodedata.category(char)[0] in "PZN" or char.isspace() else ord(char.lower()[0])
            for char in map(chr, range(0x10000))
        ],
        np.uint16,
    )


@_compiled
def _hash_letters(data: NDArray, offsets: NDArray, letters: NDArray) -> NDArray[np.int64]:
    """FNV-1a over the characters of each text, decoded from UTF-8."""
    hashes = np.empty(len(offsets) - 1, np.int64)
    for row in range(len(hashes)):
        digest = char = bytes_left = 0
        for byte in data[offsets[row] : offsets[row + 1]]:
            if byte < 0x80:
                char, bytes_left = byte, 0
            elif byte < 0xC0:
                char, bytes_left = char << 6 | byte & 0x3F, bytes_left - 1
            else:
                bytes_left = 1 + (byte >= 0xE0) + (byte >= 0xF0)
                char = byte & 0x3F >> bytes_left
            if bytes_left == 0 and (letter := letters[char] if char < len(letters) else char):
                digest = (digest ^ letter) * 0x100000001B3
        hashes[row] = digest
    return hashes
