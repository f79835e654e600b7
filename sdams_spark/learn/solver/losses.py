"""Losses of the margin m = y * score, each with its proximal operator.

A prox takes `v` and a step `t` of the same shape, and returns argmin_m t * f(m) + (m - v)^2 / 2.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from sdams_spark.model.linear import Vector


@dataclass(frozen=True)
class Loss:
    """A convex function of one number, applied to each element."""

    value: Callable[[Vector], Vector]
    prox: Callable[[Vector, Vector], Vector]


def soft_threshold(v: Vector, t: Vector | float) -> Vector:
    """The prox of |m|."""
    return v - np.clip(v, -t, t)


def _prox_logistic(v: Vector, t: Vector) -> Vector:
    # m - v - t * expit(-m) is convex below zero and concave above, so Newton's method, started
    # between zero and the root, approaches the root from one side and cannot overshoot.
    m = np.clip(0, v, v + t)
    for _ in range(100):
        p = expit(-m)
        step = (m - v - t * p) / (1 + t * p * (1 - p))
        m -= step
        if np.abs(step).max(initial=0) < 1e-10:
            break
    return m


ABSOLUTE = Loss(np.abs, soft_threshold)
LOSSES = {
    "square": Loss(lambda m: (1 - m) ** 2, lambda v, t: (v + 2 * t) / (1 + 2 * t)),
    "hinge": Loss(lambda m: np.maximum(1 - m, 0), lambda v, t: v + np.clip(1 - v, 0, t)),
    "log": Loss(lambda m: np.logaddexp(0, -m), _prox_logistic),
}
