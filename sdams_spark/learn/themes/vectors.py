"""A vector for each keyword, from the company that it keeps: positive PMI, reduced by an SVD."""

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

_DIMENSIONS = 60
_SMOOTHING = 50.0
"""Half a clause, in the hundredths that pairs are counted in."""


def vectors_from_pairs(
    pairs: NDArray, uses: NDArray, twins: list[list[int]], seed: int
) -> NDArray[np.float32]:
    """(keywords, dimensions), of unit length and centred, so that unrelated words have cosine 0."""
    pairs = pairs.astype(np.float32)
    np.fill_diagonal(pairs, 0)
    totals = pairs.sum(axis=1)
    expected = np.outer(totals, totals / max(totals.sum(), 1))
    pmi = np.maximum(np.log((pairs + _SMOOTHING) / (expected + _SMOOTHING)), 0)
    # As its own company, a word comes near those that it is said with, and not only its synonyms.
    np.fill_diagonal(pmi, np.maximum(pmi.max(axis=1), 1))
    trust = uses**0.25
    weighted = normalize(pmi * trust) * trust[:, None]
    U, S, _ = randomized_svd(weighted, min(_DIMENSIONS, len(uses)), n_iter=3, random_state=seed)
    vectors = normalize(U * S)
    for places in twins:
        vectors[places] = normalize([trust[places] @ vectors[places]])
    return normalize(vectors - np.average(vectors, 0, np.sqrt(uses) + 1e-9)).astype(np.float32)
