"""Fits lists of weighted words to a teacher's answers: distillation by logistic regression."""

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from scipy.special import expit

_PENALTY, _ITERATIONS = 0.3, 40
_MAX_KEYWORDS, _FAINTEST = 500, 0.1


def fit_word_lists(
    held: sparse.csr_array,
    vectors: NDArray,
    targets: NDArray,
    importance: NDArray | float = 1.0,
    offsets: NDArray | float = 0.0,
    penalty: float = _PENALTY,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Weights W (keywords, lists) and intercepts b, so that expit(held @ W + b + offsets) fits.

    `targets` (rows, lists) are probabilities, and `importance` weighs each one's loss.
    W = D + vectors @ U, with an L2 penalty on D and U. So words with like vectors get like weights,
    even those that no row holds.
    """
    used = np.flatnonzero(held.sum(axis=0))
    X, V, lists = held[:, used], vectors[used], targets.shape[1]
    targets, scale = targets.astype(np.float32), np.float32(3)  # The intercept's, for the solver.

    def unpacked(theta: NDArray) -> list[NDArray]:
        return np.split(theta.astype(np.float32).reshape(-1, lists), [len(used), -1])

    def loss(theta: NDArray) -> tuple[float, NDArray]:
        D, U, b = unpacked(theta)
        z = X @ (D + V @ U) + scale * b + offsets
        losses = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))) - targets * z
        errors = (importance * (expit(z) - targets)).astype(np.float32)
        by_word = X.T @ errors
        gradient = [by_word + penalty * D, V.T @ by_word + penalty * U, scale * errors.sum(axis=0)]
        size = penalty / 2 * (np.square(D).sum() + np.square(U).sum())
        return (importance * losses).sum(dtype=float) + size, np.vstack(gradient).ravel()

    start = np.zeros((len(used) + V.shape[1] + 1) * lists)
    options = {"maxiter": _ITERATIONS, "maxcor": 4}
    D, U, b = unpacked(
        optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    )
    weights = vectors @ U
    weights[used] += D
    return weights, scale * b[0]


def pruned(weights: NDArray, uses: NDArray) -> NDArray:
    """Each list with only the keywords that matter most, by their weight and their use."""
    effects = np.abs(weights) * np.log(2 + uses)[:, None] * np.where(weights > 0, 1, 0.5)
    least = np.sort(effects, axis=0)[-_MAX_KEYWORDS:][0]
    return np.where((effects >= least) & (np.abs(weights) >= _FAINTEST), weights, 0).round(2)
