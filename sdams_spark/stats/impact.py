"""What one complaint about each theme costs a review, allowing for all else that the review says.

A logistic model of the outcome predicts how the complainers would have judged without the
complaint. Its errors on similar reviews that lack the complaint then correct that prediction, so
the estimate also holds where the model's shape is wrong (augmented balancing weights: Ben-Michael,
Feller, Hirshberg and Zubizarreta 2021). It measures association, and proves no cause.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from sdams_spark.stats.counts import COMPLAINT, PRAISE
from sdams_spark.stats.shares import Z

_MIN_REVIEWS, _MIN_COMPLAINTS, _MAX_GROUPS = 30, 3, 50
_RIDGE, _MIN_SEPARATION = 0.25, 0.3


class Costs(NamedTuple):
    """For each theme, as a share of the outcome's scale; NaN where it cannot be told."""

    value: NDArray
    error: NDArray

    def impact(self, complaints: NDArray, reviews: float, room: float) -> NDArray:
        """(3, themes): what these reviews would gain without the complaints, low and high.

        The gains are scaled down if together they exceed the `room` that there is to gain. Any
        one of them might still take all of it.
        """
        rate = complaints / max(reviews, 1)
        value, noise = rate * self.value, np.sqrt(rate * (1 - rate) / max(reviews, 1))
        reach = Z * np.hypot(rate * self.error, self.value * noise)
        scale = min(room / max(np.fmax(value, 0).sum(), 1e-9), 1)
        return np.array([scale * value, scale * (value - reach), np.minimum(value + reach, room)])


def estimate_costs(said: NDArray[np.bool_], group: NDArray, outcome: NDArray) -> Costs:
    """`said` is (reviews, themes, SIDES). `outcome` runs from 0 to 1, or is NaN."""
    is_known = ~np.isnan(outcome)
    said, group, y = said[is_known], group[is_known], outcome[is_known]
    value, error = np.full((2, said.shape[1]), np.nan)
    if len(y) < _MIN_REVIEWS or np.ptp(y) == 0:
        return Costs(value, error)
    X = _design(said, group)
    gram = (X.T @ X).toarray()
    weights = _logistic(X, y)
    log_odds = X @ weights
    residuals = y - expit(log_odds)
    for theme in np.flatnonzero(said[:, :, COMPLAINT].sum(axis=0) >= _MIN_COMPLAINTS):
        complains = said[:, theme, COMPLAINT]
        if (count := complains.sum()) > len(y) - _MIN_COMPLAINTS:
            continue
        own = X[complains]
        wanted = own.sum(axis=0) / count
        wanted[theme] = 0
        among_others = gram - (own.T @ own).toarray() + np.eye(len(gram))
        balance = (X @ np.linalg.solve(among_others, wanted))[~complains] * residuals[~complains]
        gains = expit(log_odds[complains] - weights[theme]) - y[complains]
        value[theme] = gains.mean() + balance.sum()
        # Add one review's worth of the overall variance, or a few equal gains would seem certain.
        spread = (gains.var() * count + y.var()) / (count - 1)
        error[theme] = np.sqrt(spread / count + balance @ balance)
    return Costs(value, error)


def costs_from_text(said: NDArray, group: NDArray, rest: NDArray, labels: NDArray) -> Costs:
    """With no ratings, the outcome is `rest`: the log-odds of a review's clauses on no theme.

    So no complaint proves its own impact. That remainder separates the two `labels` only in part,
    and the costs are divided by how well it does.
    """
    outcome = expit(rest)
    sides = [outcome[~np.isnan(outcome) & (labels == label)] for label in (1, 0)]
    separation = sides[0].mean() - sides[1].mean() if all(map(len, sides)) else 1
    value, error = np.divide(estimate_costs(said, group, outcome), max(separation, _MIN_SEPARATION))
    complains = said[:, :, COMPLAINT].astype(float)
    negative = (labels == 0) @ complains / np.maximum(complains.sum(axis=0), 1)
    return Costs(np.minimum(value, negative), error)


def shrunk(costs: Costs) -> Costs:
    """Towards the mean cost (empirical Bayes), so that luck ranks no theme first."""
    is_known = ~np.isnan(costs.value)
    if is_known.sum() < 4:
        return costs
    value, variance = costs.value[is_known], costs.error[is_known] ** 2
    spreads = np.linspace(0.01, 0.4, 40)[:, None] ** 2
    precision = 1 / (variance + spreads)
    total = precision.sum(axis=1, keepdims=True)
    mean = (precision * value).sum(axis=1, keepdims=True) / total
    fit = (np.log(precision) - precision * (value - mean) ** 2).sum(axis=1) - np.log(total[:, 0])
    chances = np.exp((fit - fit.max()) / 2)
    usual, spread = np.average(np.hstack([mean, spreads + 1 / total]), 0, chances)
    posterior, error = np.full(len(is_known), usual), np.fmin(costs.error, np.sqrt(spread))
    posterior[is_known] = np.average(mean + spreads * precision * (value - mean), 0, chances)
    return Costs(posterior, error)


def _design(said: NDArray[np.bool_], group: NDArray) -> sparse.csr_array:
    """Each theme's complaints, then its praise, the largest groups, and a constant."""
    sizes = np.bincount(group)
    largest = np.argsort(-sizes, kind="stable")[:_MAX_GROUPS]
    groups = group[:, None] == largest[sizes[largest] >= _MIN_REVIEWS]
    columns = said[:, :, COMPLAINT], said[:, :, PRAISE], groups, np.ones((len(group), 1), bool)
    return sparse.csr_array(np.hstack(columns)).astype(float)


def _logistic(X: sparse.csr_array, y: NDArray) -> NDArray:
    """`y` may lie between 0 and 1, so each row is given once in each class, with its weight."""
    weights = np.r_[y, 1 - y] / _RIDGE  # Sets the penalty, as C stays at 1.
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    model.fit(sparse.vstack([X, X]), np.repeat([1, 0], len(y)), sample_weight=weights)
    return model.coef_[0]
