"""What a copy is: a long text with another's wording, or with most of its terms."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sdams_spark.text.compiling import cached_compiler

_compiled = cached_compiler(__name__)
MIN_COPY_BYTES = 40
"""Many people write the same few words, so a shorter text is nobody's copy."""
NOT_WORDING = r"[\pP\pZ\pN\s]+"
"""What copies may differ in, besides case. Arrow and Spark read this pattern alike."""
_BANDS, _HASHES_PER_BAND = 16, 3
_FEWEST_IN_A_CAMPAIGN, _FEWEST_TERMS = 10, 14
"""Words and bigrams of about `MIN_COPY_BYTES`. Shorter texts are alike by chance."""
_NEAR = 0.55
"""The share of two texts' terms that both must have."""


def wordings(texts: pa.Array) -> pa.Array:
    """Each text without case, spaces, punctuation and digits, or null if it is too short to copy.

    Texts with the same wording are copies of each other.
    """
    bare = pc.replace_substring_regex(pc.utf8_lower(texts), NOT_WORDING, "")
    return pc.if_else(pc.greater_equal(pc.binary_length(texts), MIN_COPY_BYTES), bare, None)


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
