"""One weight for each term, with a threshold and a slope."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from sdams_spark.text.terms.vocabulary import Documents

Vector = NDArray[np.float64]
PARTS = ("from_global", "from_sources", "from_target")


@dataclass(frozen=True)
class LinearModel:
    """score = intercept + (sum of the weights of a text's distinct terms) / length ** power.

    A weight is the sum of three parts, each of shape (terms,), that say where it came from.
    """

    from_global: NDArray[np.float64]
    from_sources: NDArray[np.float64]
    from_target: NDArray[np.float64]
    """From the domain's own text, graph and labels."""
    intercept: float = 0.0
    length_power: float = 0.5
    slope: float = 1.0
    """The log-odds per unit of score, when both classes are equally likely beforehand."""

    @classmethod
    def unadapted(cls, weights: Vector) -> "LinearModel":
        return cls(weights, np.zeros_like(weights), np.zeros_like(weights))

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """(terms,): above zero is positive."""
        return self.from_global + self.from_sources + self.from_target

    def scores(self, documents: "Documents") -> NDArray[np.float64]:
        """(texts,): above zero is positive."""
        return self.intercept + documents.scores(self.weights, self.length_power)

    def without(self, dropped: NDArray[np.bool_] | bool) -> "LinearModel":
        """With a weight of exactly nothing for these terms."""
        parts = {part: np.where(dropped, 0.0, getattr(self, part)) for part in PARTS}
        return replace(self, **parts)  # type: ignore[arg-type]
