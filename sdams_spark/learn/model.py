"""What every method returns: one weight per term, and an account of how the fit went."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from sdams_spark.text.features import Documents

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


@dataclass(frozen=True)
class Convergence:
    """How one solve ended."""

    problem: str
    converged: bool
    iterations: int
    primal_residual: float | None = None
    dual_residual: float | None = None


@dataclass(frozen=True)
class DomainFit:
    """One domain's model, with whatever its method can tell the user about it."""

    model: LinearModel
    source_shares: dict[str, float] = field(default_factory=dict)
    """How much each source domain counted; the shares add up to 1."""
    moved: float | None = None
    """The share of the domain's reviews on which the model disagrees with its unadapted form."""
    expected_accuracy: tuple[float, float] | None = None
    """The range in which its balanced accuracy is likely to lie."""
    held_out_accuracy: float | None = None
    """The balanced accuracy on this domain's labels when they were held out."""
    positive_share: float | None = None
    """The estimated share of positive reviews, corrected for the model's errors."""
    recall: tuple[float, float] | None = None
    """The estimated shares of positive and of negative reviews that it labels rightly."""
    labels_used: int | None = None
    notes: tuple[str, ...] = ()
    """Sentences for the user, such as a fallback that applied."""


@dataclass(frozen=True)
class Fit:
    """The result of a method."""

    domains: dict[str, DomainFit]
    global_model: LinearModel
    """For text from a domain that has no model of its own."""
    solves: tuple[Convergence, ...] = ()
    notes: tuple[str, ...] = ()
