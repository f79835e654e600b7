"""What a method is. `settings.methods.METHODS` is the registry that names them all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Protocol

from sdams_spark.settings.job import Settings
from sdams_spark.settings.methods import METHODS
from sdams_spark.text.terms.specs import PHRASES

if TYPE_CHECKING:
    from sdams_spark.learn.constraints import Constraints
    from sdams_spark.learn.domain import Domain, Tagged
    from sdams_spark.learn.fit import Fit
    from sdams_spark.learn.pseudo_labels import PseudoLabeler, Tally
    from sdams_spark.model.linear import Vector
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

    vocabulary: "Vocabulary"
    domains: Sequence["Domain"]
    target_names: Sequence[str]
    settings: Settings = field(default_factory=Settings)
    tagged: "Tagged | None" = None
    constraints: Mapping[str, "Constraints"] = field(default_factory=dict)
    """The user's words, for the targets that have any. They are enforced after the fit too."""
    tally_corpus: "Callable[[str, Vocabulary, PseudoLabeler], Tally] | None" = None
    """Counts the votes of all of a domain's reviews, where the driver holds only a sample."""

    @property
    def targets(self) -> list["Domain"]:
        return [domain for domain in self.domains if domain.name in self.target_names]

    def seeds(self, name: str) -> "Vector":
        """(terms,): the language's seeds, as the user's words for this domain change them."""
        seeds, words = self.vocabulary.seeds, self.constraints.get(name)
        return words.overrule(seeds) if words else seeds


class Method(Protocol):
    needs: Needs

    def fit(self, task: Task) -> "Fit":
        """A model for each of the task's targets, and a global one."""


def load_method(name: str) -> Method:
    return resolve_name(METHODS[name])()
