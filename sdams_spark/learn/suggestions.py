"""Active learning: picks reviews that the model is unsure of, and whose wording is varied."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit

from sdams_spark.model.linear import Vector
from sdams_spark.text.terms.vocabulary import Documents

CANDIDATES_EACH = 5
_LEAN = 0.5


def doubt_centre(positive_share: float | None) -> float:
    """The log-odds to sample near: zero, moved towards the rarer class so that it gets labels."""
    return -_LEAN * float(logit(np.clip(positive_share or 0.5, 0.05, 0.95)))


def choose(documents: Documents, distances: Vector, count: int) -> NDArray[np.intp]:
    """Rows, best first, from among those whose log-odds are nearest to `doubt_centre`.

    The choice is greedy: each has the most common terms, for its length, that earlier ones lack.
    """
    candidates = np.argsort(distances, kind="stable")[: CANDIDATES_EACH * count]
    held = sparse.csr_array(documents.terms[candidates] != 0, dtype=float)
    worth, merit = np.log(np.maximum(documents.uses, 1)), documents.lengths[candidates] ** -0.5
    chosen = []
    for _ in range(min(count, len(candidates))):
        gains = merit * (held @ worth + 1)
        chosen.append(row := int(gains.argmax()))
        worth[held.indices[held.indptr[row] : held.indptr[row + 1]]] /= 2
        merit[row] = 0
    return candidates[chosen]
