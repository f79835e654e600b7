"""The one estimate of the share of positive reviews, with a range that holds the model's error.

Each review adds a row of `share_terms` to its cell's sums, wherever it is read. The estimate is
the likeliest mix of the two classes, given the cell's histogram of log-odds and its ratings.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit

from sdams_spark.model.linear import Vector
from sdams_spark.store.model_record import ModelRecord

_KNOTS = np.array([-6, -3.5, -2, -1, 0, 1, 2, 3.5, 6])
"""The histogram's log-odds. A review is split between the two that are nearest."""
_PARTS = ("unrated", "rated_up", "rated_down")
SHARE_SUMS = (*(f"{part}_{at}" for part in _PARTS for at in range(len(_KNOTS))), "doubt")
_Z = 1.96
_RATINGS_PRIOR = np.array([1.0, 0.3])
"""How far ratings are expected to move the threshold, in log-odds, and the slope, as a share."""


class Share(NamedTuple):
    """Not a number where there is no review. The range holds the truth about 9 times in 10."""

    value: Vector
    low: Vector
    high: Vector
    noise: Vector
    """The standard error without the model's own, which is common to the cells of a domain."""
    reviews: Vector
    """How many true labels would be as precise as `noise`."""


def share_terms(log_odds: Vector, doubt: ArrayLike, ratings: Vector | None = None) -> NDArray:
    """(reviews, SHARE_SUMS). `doubt` is that of each review's model, from its record.

    `log_odds` is not a number for a review that got no label. A rating is 1 if it is positive, 0 if
    it is not, and not a number if there is none. A review with neither adds nothing.
    """
    is_read = ~np.isnan(log_odds)
    ratings = np.full(len(log_odds), np.nan) if ratings is None else ratings
    rows = np.flatnonzero(is_read | ~np.isnan(ratings))
    place = np.interp(np.nan_to_num(log_odds[rows]), _KNOTS, np.arange(len(_KNOTS)))
    below = np.minimum(place.astype(int), len(_KNOTS) - 2)
    column = below + len(_KNOTS) * ((ratings[rows] == 1) + 2 * (ratings[rows] == 0))
    terms = np.zeros((len(log_odds), len(SHARE_SUMS)))
    terms[rows, column], terms[rows, column + 1] = 1 - (place - below), place - below
    terms[:, -1] = np.where(is_read & np.isnan(ratings), doubt, 0)
    return terms


def estimate_share(sums: ArrayLike, whole: ArrayLike | None = None) -> Share:
    """For each row of (..., SHARE_SUMS). The ratings of `whole`, their domain, correct them all."""
    cells = _Cells.of(sums)
    evidence, doubt_left = _evidence(_Cells.of(sums if whole is None else whole).total())
    value, reviews = cells.likeliest(evidence)
    middle = (value * reviews + _Z**2 / 2) / (reviews + _Z**2)
    reach = _Z * np.sqrt(reviews * value * (1 - value) + _Z**2 / 4) / (reviews + _Z**2)
    error = doubt_left * cells.model_error
    low = value - np.hypot(value - (middle - reach), error)
    high = value + np.hypot(middle + reach - value, error)
    figures = np.clip([value, low, high, reach / _Z], 0, 1)
    value, low, high, noise = np.where(cells.size > 0, figures, np.nan)
    return Share(value, low, high, noise, reviews)


def stored_share(records: Iterable[ModelRecord]) -> Share | None:
    """Of the reviews that one domain's models were trained on. Earlier releases kept no sums."""
    sums = [record.share_sums for record in records if record.share_sums]
    return estimate_share(np.sum(sums, axis=0)) if np.any(sums) else None


class _Cells(NamedTuple):
    """Histograms of shape (..., knots), and the summed doubt of the unrated reviews."""

    unrated: NDArray
    up: NDArray
    down: NDArray
    doubt: NDArray

    @classmethod
    def of(cls, sums: ArrayLike) -> "_Cells":
        table = np.asarray(sums, float)
        unrated, up, down = np.split(table[..., :-1], len(_PARTS), axis=-1)
        return cls(unrated, up, down, table[..., -1])

    @property
    def size(self) -> Vector:
        return (self.unrated + self.up + self.down).sum(axis=-1)

    def total(self) -> "_Cells":
        unrated, up, down = (each.reshape(-1, len(_KNOTS)).sum(axis=0) for each in self[:-1])
        return _Cells(unrated, up, down, self.doubt.sum())

    def likeliest(self, evidence: Vector) -> tuple[Vector, Vector]:
        """The share, and the number of true labels that would say as much about it.

        It is the fixed point of Saerens et al. (2002), found by bisection. Half an imagined review
        of each class keeps it off 0 and 1.
        """
        up, size, ratios = self.up.sum(axis=-1), self.size, np.exp(evidence)
        share = np.full(size.shape, 0.5)
        for step in 0.5 ** np.arange(2, 20):
            odds = (share / (1 - share))[..., None] * ratios
            chances = odds / (1 + odds)
            implied = (up + (self.unrated * chances).sum(axis=-1) + 0.5) / (size + 1)
            share = share + np.where(implied > share, step, -step)
        hidden = (self.unrated * chances * (1 - chances)).sum(axis=-1)
        return share, np.maximum(size - hidden / (share * (1 - share)), size / 10)

    @property
    def model_error(self) -> Vector:
        """How far the model may put the share off. It has no say on a rated review."""
        return self.doubt / np.maximum(self.size, 1e-9)


def _evidence(whole: _Cells) -> tuple[Vector, float]:
    """Each knot's log likelihood ratio, and how much of the model's error the ratings leave.

    A logistic fit of the ratings to the model's odds makes its errors on the rated reviews add up
    to nothing. That is prediction-powered inference (Angelopoulos et al. 2023), by regression.
    """
    rated = whole.up + whole.down
    if not rated.any() or not whole.unrated.any():
        return _KNOTS, 1.0
    unaided = whole._replace(unrated=whole.unrated + rated, up=0 * rated, down=0 * rated)
    odds = _KNOTS + logit(unaided.likeliest(_KNOTS)[0])
    X, precision, fit = np.c_[np.ones(len(odds)), odds], np.diag(_RATINGS_PRIOR**-2), np.zeros(2)
    for _ in range(40):
        chances = expit(odds + X @ fit)
        curvature = X.T * (rated * chances * (1 - chances)) @ X + precision
        step = np.linalg.solve(curvature, X.T @ (whole.up - rated * chances) - precision @ fit)
        fit += step / max(1, 4 * np.abs(step).max())
    share = (whole.up.sum() + whole.unrated @ chances + 0.5) / (whole.size + 1)
    evidence = odds + X @ fit - logit(share)
    gradient = X.T @ (whole.unrated * chances * (1 - chances)) / whole.size
    error = _Z * np.sqrt(gradient @ np.linalg.solve(curvature, gradient))
    return evidence, min(error / max(float(whole.model_error), 1e-9), 1.0)
