"""Copies and spam, which would pass for many people saying the same."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.alerts.window import Window

_STOCK_MARGIN = 3
_COMPARED, _SHARED_PHRASES, _ALIKE, _FAMILY_COUNTS_AS = 1500, 6, 0.6, 3


def without_copies(window: Window) -> Window:
    """A text counts once in a period. A stock one, like "Great app", counts as often as usual."""
    keys, texts = np.unique(window.keys, return_inverse=True)
    shape = (len(keys), window.ages.max() + 1)
    copies = sparse.csr_array((window.weights, (texts, window.ages)), shape)
    repeated = np.flatnonzero(copies.max(axis=1).toarray().ravel() > 1)
    volumes = copies.sum(axis=0)
    usual = np.zeros(len(keys))
    if len(repeated):
        shares = copies[repeated].toarray()[:, volumes > 0] / volumes[volumes > 0]
        usual[repeated] = np.quantile(shares, 0.5, axis=1, method="lower")
    allowed = np.maximum(_STOCK_MARGIN * usual[texts] * volumes[window.ages], 1)
    kept = np.minimum(allowed / copies[texts, window.ages], 1)
    return replace(window, weights=window.weights * kept)


def without_templates(window: Window, held: sparse.csr_array, suspects: NDArray) -> Window:
    """Judged reviews that differ only in a name or a word, as spam does, count as a few.

    `held` has the phrases of each of the window's reviews. Templates are sought among `suspects`.
    """
    judged = np.flatnonzero(window.is_judged)
    own = held[judged]
    own = own[:, np.flatnonzero(own.sum(axis=0) > 1)]  # A name or a code is in one review alone.
    compared = own[np.searchsorted(judged, suspects[np.argsort(window.keys[suspects])][:_COMPARED])]
    likeness = _are_alike(compared, compared)
    is_free, templates = np.ones(compared.shape[0], bool), []
    for row in np.argsort(-likeness.sum(axis=1), kind="stable"):
        family = likeness.indices[likeness.indptr[row] : likeness.indptr[row + 1]]
        if is_free[row] and is_free[family].sum() > _FAMILY_COUNTS_AS:
            is_free[family] = False
            templates.append(row)
    weights = window.weights.copy()
    for family in _are_alike(compared[templates], own).tolil().rows if templates else ():
        weights[judged[family]] *= min(_FAMILY_COUNTS_AS / weights[judged[family]].sum(), 1)
    return replace(window, weights=weights)


def _are_alike(some: sparse.csr_array, others: sparse.csr_array) -> sparse.csr_array:
    """By the Jaccard index of their phrases."""
    shared = (some @ others.T).tocoo()
    either = some.sum(axis=1)[shared.row] + others.sum(axis=1)[shared.col] - shared.data
    kept = (shared.data >= _SHARED_PHRASES) & (shared.data >= _ALIKE * either)
    return sparse.csr_array((kept[kept], (shared.row[kept], shared.col[kept])), shared.shape)
