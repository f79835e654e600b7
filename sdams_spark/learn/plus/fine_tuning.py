"""Fine-tunes an adapted model on its domain's own labels, and measures its held-out accuracy."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from sdams_spark.learn.admm import Convergence
from sdams_spark.learn.calibration import likeliest_mix
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.labels import Labeled, folds
from sdams_spark.learn.method import Task
from sdams_spark.learn.metrics import class_weights
from sdams_spark.learn.supervised import feature_scale, fit_weights
from sdams_spark.model.linear import LinearModel, Vector

_SLOPE_SPREAD, _SHIFT_SPREAD = 0.15, 0.5
"""How far the slope, as a share, and the threshold, in log-odds, are usually off."""
_DOUBTFUL = 0.6
_RIDGE = 0.1
_LEEWAY = 0.5
"""Terms with larger weights may move further, up to this. With more, a few labels flip "great"."""
_BANDS, _PRIOR_LABELS = 5, 4


class FineTuned(NamedTuple):
    model: LinearModel
    scores: Vector
    held_out_accuracy: float
    solves: list[Convergence]


def fine_tune(model: LinearModel, target: Domain, scores: Vector, task: Task) -> FineTuned:
    """`scores` are those of `target.text`, each without the influence of its own label."""
    labels, count = target.labels, len(target.labels)
    odds = _odds_among_labels(labels, model.slope * scores)
    offset = model.slope * scores[:count] + odds
    scale = feature_scale(np.clip(model.weights / 2, -_LEEWAY, _LEEWAY)) * (model.weights != 0)
    update = {"loss": "log", "lambda1": _RIDGE / count, "tolerance": 0.01}
    settings, solves = task.settings.sdams.model_copy(update=update), []

    def fit(rows: np.ndarray) -> Vector:
        data = Labeled(target.labeled[rows], labels[rows], np.ones(len(rows)))
        name = f"the labels of {target.name}"
        weights, solve = fit_weights(name, data, scale, settings, offset[rows])
        solves.append(solve)
        return weights / model.slope

    change = fit(np.arange(count))
    scores = np.concatenate([scores[:count], scores[count:] + target.unlabeled.scores(change)])
    for seen, unseen in folds(labels, 3, task.settings.seed):
        scores[unseen] += target.labeled[unseen].scores(fit(seen))
    factor, shift = _recalibrate(model.slope * scores[:count], labels, odds)
    slope = model.slope * factor
    moved = shift / slope
    own, intercept = model.from_target + change, model.intercept + moved
    model = replace(model, from_target=own, intercept=intercept, slope=slope)
    scores += moved
    return FineTuned(model, scores, _held_out_accuracy(slope * scores, labels), solves)


def _odds_among_labels(labels: Vector, log_odds: Vector) -> float:
    """The log-odds that a labeled review is positive, apart from what its words say.

    Reviews picked for being doubtful, as `suggest` picks them, keep the odds of the whole domain.
    Others may have been picked by their class, so their own mix counts.
    """
    if np.abs(log_odds[: len(labels)]).mean() < _DOUBTFUL * np.abs(log_odds).mean():
        return float(logit(likeliest_mix(log_odds, np.ones(len(log_odds)))))
    return float(logit(np.mean(labels > 0)))


def _recalibrate(log_odds: Vector, labels: Vector, odds: float) -> tuple[float, float]:
    """Platt's factor and shift, held near 1 and 0 while the labels are few."""

    def cost(guess: Vector) -> float:
        margins = labels * (np.exp(guess[0]) * log_odds + guess[1] + odds)
        priors = (guess[0] / _SLOPE_SPREAD) ** 2 + (guess[1] / _SHIFT_SPREAD) ** 2
        return float(np.logaddexp(0, -margins).sum() + priors / 2)

    log_factor, shift = minimize(cost, [0.0, 0.0]).x
    return float(np.exp(log_factor)), float(shift)


def _held_out_accuracy(log_odds: Vector, labels: Vector) -> float:
    """Balanced accuracy, with each band of confidence weighted as it is in the whole domain.

    Labels of doubtful reviews alone would otherwise make any model look like chance. A band with
    few labels is taken to be as accurate as the model claims.
    """
    sureness, count = np.abs(log_odds), len(labels)
    bands = np.searchsorted(np.quantile(sureness, np.arange(1, _BANDS) / _BANDS), sureness)
    sizes, weights = np.bincount(bands, minlength=_BANDS), class_weights(labels)
    claimed = np.bincount(bands, expit(sureness), _BANDS) / np.maximum(sizes, 1)
    right = np.bincount(bands[:count], weights * (log_odds[:count] * labels > 0), _BANDS)
    seen = np.bincount(bands[:count], weights, _BANDS)
    by_band = (right + _PRIOR_LABELS * claimed) / (seen + _PRIOR_LABELS)
    return float(np.average(by_band, weights=sizes))
