"""Fits a linear model to labeled reviews. Alone, that is the baseline `source-only`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from sdams_spark.learn.admm import LOSSES, Convergence, LossTerm, Problem, solve
from sdams_spark.learn.calibration import fit_slope
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.labels import MIN_SOURCE_LABELS, Labeled, find_sources, held_out
from sdams_spark.learn.method import DomainFit, Fit, Needs, Task
from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.settings.methods import SdamsSettings

_SCALE_FLOOR = 0.2
_RIDGE = {"log": 0.04, "hinge": 0.6, "square": 1.2}
"""lambda1 times the number of labels; chosen on the tuning domains."""


class SourceOnly:
    """One model from the pooled labels, for every domain."""

    needs = Needs()

    def fit(self, task: Task) -> Fit:
        (sources, notes), settings = find_sources(task.domains), task.settings
        model, convergence = fit_pooled(sources, settings.sdams)
        model = replace(model, slope=held_out_slope(sources, settings.sdams, settings.seed))
        return Fit(dict.fromkeys(task.target_names, DomainFit(model)), model, (convergence,), notes)


def feature_scale(evidence: Vector) -> Vector:
    """(terms,): each feature's scale, from its log count ratio, as in NBSVM.

    It is positive, so that a weight's sign is a polarity. The floor lets the graph give a weight
    to a term that no labeled review has.
    """
    return np.abs(evidence) + _SCALE_FLOOR


def ridge(settings: SdamsSettings, labels: float) -> float:
    """lambda1, as set or else by default, for a loss that is a mean over this many labels."""
    return settings.lambda1 or _RIDGE[settings.loss] / max(labels, MIN_SOURCE_LABELS)


def loss_term(data: Labeled, scale: Vector, loss: str, offset: Vector | float = 0.0) -> LossTerm:
    """The mean loss of offset + X u, with X_ij = emphasis_ij scale_j / sqrt(length_i)."""
    terms = data.documents.terms
    by_row = np.repeat(data.labels / np.sqrt(data.documents.lengths), np.diff(terms.indptr))
    entries = (by_row * terms.data * scale[terms.indices], terms.indices, terms.indptr)
    X = sparse.csr_array(entries, terms.shape, copy=True)  # SciPy may sort shared indices in place.
    weights = data.weights / max(data.weights.sum(), MIN_SOURCE_LABELS)
    return LossTerm(LOSSES[loss], X, weights, data.labels * offset)


def fit_weights(
    name: str, data: Labeled, scale: Vector, settings: SdamsSettings, offset: Vector | float = 0.0
) -> tuple[Vector, Convergence]:
    """The weights that minimise the loss under the elastic net."""
    term, l2 = loss_term(data, scale, settings.loss, offset), ridge(settings, data.weights.sum())
    problem = Problem(name, [term], l2, settings.lambda2, np.zeros_like(scale))
    solution = solve(problem, settings.tolerance, settings.max_iterations)
    return solution.x * scale, solution.convergence


def fit_pooled(
    sources: Sequence[Domain], settings: SdamsSettings
) -> tuple[LinearModel, Convergence]:
    """One model for all sources' labels, with no adaptation."""
    data = Labeled.pool(sources)
    scale = feature_scale(data.log_count_ratio())
    weights, convergence = fit_weights("source-only", data, scale, settings)
    return LinearModel.unadapted(weights), convergence


def held_out_slope(sources: Sequence[Domain], settings: SdamsSettings, seed: int) -> float:
    """The sigmoid's slope for this loss's scores. The logistic loss already gives log-odds."""
    splits = [] if settings.loss == "log" else list(held_out(sources, seed))
    if not splits:
        return 1.0
    scores = [fit_pooled(train, settings)[0].scores(test.labeled) for train, test in splits]
    return fit_slope(np.concatenate(scores), np.concatenate([test.labels for _, test in splits]))
