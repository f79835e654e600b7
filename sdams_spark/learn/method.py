"""What a method is given and what it returns. `settings.methods.METHODS` names them all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Protocol

from sdams_spark.learn.admm import Convergence
from sdams_spark.learn.constraints import Constraints
from sdams_spark.learn.domain import Domain, Tagged
from sdams_spark.learn.pseudo_labels import PseudoLabeler, Tally
from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.settings.job import Settings
from sdams_spark.settings.methods import METHODS
from sdams_spark.text.terms.specs import PHRASES
from sdams_spark.text.terms.vocabulary import Vocabulary


@dataclass(frozen=True)
class Needs:
    """What must be there before a method can fit."""

    labels: bool = True
    target_labels: bool = False
    graphs: bool = False
    tags: bool = False
    """If so, the targets' models are over tagged words."""
    features: str = PHRASES


@dataclass(frozen=True)
class Task:
    """The domains of one language, over one vocabulary."""

    vocabulary: Vocabulary
    domains: Sequence[Domain]
    target_names: Sequence[str]
    settings: Settings = field(default_factory=Settings)
    tagged: Tagged | None = None
    constraints: Mapping[str, Constraints] = field(default_factory=dict)
    """The user's words, for the targets that have any. They are enforced after the fit too."""
    tally_corpus: Callable[[str, Vocabulary, PseudoLabeler], Tally] | None = None
    """Counts the votes of all of a domain's reviews, where the driver holds only a sample."""

    @property
    def targets(self) -> list[Domain]:
        return [domain for domain in self.domains if domain.name in self.target_names]

    def seeds(self, name: str) -> Vector:
        """(terms,): the language's seeds, as the user's words for this domain change them."""
        seeds, words = self.vocabulary.seeds, self.constraints.get(name)
        return words.overrule(seeds) if words else seeds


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


class Method(Protocol):
    needs: Needs

    def fit(self, task: Task) -> Fit:
        """A model for each of the task's targets, and a global one."""


def load_method(name: str) -> Method:
    return resolve_name(METHODS[name])()
