"""What every method returns: each domain's model, and an account of how the fit went."""

from dataclasses import dataclass, field

from sdams_spark.model.linear import LinearModel, Vector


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
    labels_used: int | None = None
    notes: tuple[str, ...] = ()
    """Sentences for the user, such as a fallback that applied."""
    left_out: dict[str, float] = field(default_factory=dict)
    """For each reason, the share of the domain's reviews that were left out of training."""
    self_influence: Vector | None = None
    """What each sampled review added to its own score, if the model learnt from its text."""

    # Filled in for every method by `assessed`. `ModelRecord` explains them.
    weaknesses: list[str] | None = None
    is_at_chance: bool = False
    judged: float = 0
    judged_positive: float = 0
    doubt: float = 0.15


@dataclass(frozen=True)
class Fit:
    """The result of a method."""

    domains: dict[str, DomainFit]
    global_model: LinearModel
    """For text from a domain that has no model of its own."""
    solves: tuple[Convergence, ...] = ()
    notes: tuple[str, ...] = ()
