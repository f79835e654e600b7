"""What a copy is: a long text with another's wording, or with most of its terms."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.text.compiling import cached_compiler
from sdams_spark.text.terms.scanner import Scanner
from sdams_spark.text.terms.specs import FeatureSpec

_compiled = cached_compiler(__name__)
MIN_COPY_BYTES = 40
"""Many people write the same few words, so a shorter text is nobody's copy."""
NOT_WORDING = r"[\pP\pZ\pN\s]+"
"""What copies may differ in, besides case. Arrow and Spark read this pattern alike."""
_BANDS, _HASHES_PER_BAND = 16, 3
_COMPARED_CHARS, _HASHED_TERMS = 500, 1_000_003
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
    rng = np.random.default_rng(0)
    codes = rng.integers(2**32, size=terms.shape[1], dtype=np.uint32)
    factors = rng.integers(2**32, size=_BANDS * _HASHES_PER_BAND, dtype=np.uint32) | 1
    rows, found = np.flatnonzero(np.diff(terms.indptr)), np.arange(terms.shape[0])
    signatures = _least_hashes(terms.indptr, codes[terms.indices], factors)[rows]
    nearest = np.zeros(terms.shape[0])
    mixers = rng.integers(2**62, size=_HASHES_PER_BAND)
    for band in np.split(signatures, _BANDS, axis=1):
        keys = band @ mixers + sides[rows].astype(int)
        _, first, bucket = np.unique(keys, return_index=True, return_inverse=True)
        later = np.flatnonzero(first[bucket] != np.arange(len(rows)))
        earlier = first[bucket[later]]
        likeness = (signatures[later] == signatures[earlier]).mean(axis=1)
        nearest[rows[later]] = np.maximum(nearest[rows[later]], likeness)
        copies, sources = rows[later[likeness >= _NEAR]], rows[earlier[likeness >= _NEAR]]
        found[copies] = np.minimum(found[copies], sources)
    return found, nearest


def families(texts: pa.Array, spec: FeatureSpec) -> NDArray[np.int64]:
    """For each plain text: the first of those that it nearly copies, directly or through others."""
    long = np.flatnonzero(pc.binary_length(texts).to_numpy() >= MIN_COPY_BYTES)
    found = np.arange(len(texts))
    if len(long):
        starts = pc.utf8_slice_codeunits(texts.take(long), 0, _COMPARED_CHARS)
        terms = [
            sparse.csr_array((data, keys % _HASHED_TERMS, ends), (len(ends) - 1, _HASHED_TERMS))
            for data, keys, ends, _ in Scanner(spec).rows(starts)
        ]
        found[long] = long[originals(sparse.vstack(terms, format="csr"), np.zeros(len(long)))[0]]
    while (found[found] != found).any():
        found = found[found]
    return found


@_compiled
def _least_hashes(indptr: NDArray, codes: NDArray, factors: NDArray) -> NDArray[np.uint32]:
    least = np.full((len(indptr) - 1, len(factors)), 2**32 - 1, np.uint32)
    for row in range(len(least)):
        own = least[row]
        for code in codes[indptr[row] : indptr[row + 1]]:
            for at in range(len(factors)):
                own[at] = min(own[at], np.uint32(code * factors[at]))
    return least
