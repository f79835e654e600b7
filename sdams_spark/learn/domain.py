"""One domain's reviews and graph as sparse matrices, over a vocabulary that all domains share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sdams_spark.text.terms.term import Kind
from sdams_spark.text.terms.vocabulary import Documents, Vocabulary


@dataclass(frozen=True)
class Graph:
    """A sentiment graph as a sparse upper triangle: one entry for each pair of terms."""

    first: NDArray[np.int32]
    second: NDArray[np.int32]
    coherent: NDArray[np.float64]
    opposite: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, edges: NDArray | slice) -> "Graph":
        return Graph(*(values[edges] for values in vars(self).values()))

    @property
    def counts(self) -> NDArray[np.float64]:
        """N: how often each pair was seen."""
        return self.coherent + self.opposite

    @property
    def relations(self) -> NDArray[np.float64]:
        """R: from -1, always opposite, to 1, always coherent."""
        return (self.coherent - self.opposite) / self.counts


@dataclass(frozen=True)
class Domain:
    """Bounded samples of a domain's reviews, and aggregates over all of them."""

    name: str
    labeled: Documents
    labels: NDArray[np.float64]
    """+1 or -1 for each row of `labeled`."""
    unlabeled: Documents
    graph: Graph
    term_counts: NDArray[np.float64]
    """(terms,): how often each word occurs in the domain; 0 for the other terms."""
    reviews: int
    """How many reviews the graph and the term counts cover."""
    is_name: NDArray[np.bool_] | bool = False
    """(terms,): whether each holds a word that the domain writes as a name."""
    labels_in_all: tuple[int, int] | None = None
    """How many positive and negative labels the whole domain has, if this is a sample."""

    @cached_property
    def text(self) -> Documents:
        """The labeled reviews, then the unlabeled ones."""
        return Documents.stack([self.labeled, self.unlabeled])

    @property
    def stands_for(self) -> NDArray[np.float64]:
        """The sampling weight of each row of `text`, since each class's sample is capped."""
        strata = np.r_[self.labels < 0, np.full(len(self.unlabeled), 2)].astype(int)
        sizes = np.bincount(strata, minlength=3)
        labeled = self.labels_in_all or sizes[:2]
        return (np.r_[labeled, self.reviews - sum(labeled)] / np.maximum(sizes, 1))[strata]


@dataclass(frozen=True)
class Tagged:
    """Each domain's labeled reviews over words with their tag groups."""

    vocabulary: Vocabulary
    documents: dict[str, Documents]

    @property
    def groups(self) -> NDArray:
        """(terms,): an index into GROUPS."""
        return self.vocabulary.terms.kinds.astype(int) - Kind.J
