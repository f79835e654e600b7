"""The labeled domains: which are sources, how their classes are balanced, and their folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from sdams_spark.common.errors import InputError
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.metrics import class_weights, has_both_classes
from sdams_spark.model.linear import Vector
from sdams_spark.text.terms.vocabulary import Documents

MIN_SOURCE_LABELS = 100
"""A domain with fewer labels counts for proportionally less, and is not held out."""
_SMOOTHING = 0.7
_MAX_IMBALANCE, _SLACK = 1.2, 10


@dataclass(frozen=True)
class Labeled:
    """Labeled reviews, each with how much it counts."""

    documents: Documents
    labels: Vector
    weights: Vector

    @classmethod
    def pool(cls, sources: Sequence[Domain]) -> "Labeled":
        """All sources' reviews, with the classes balanced within each source."""
        weights = [class_weights(source.labels) for source in sources]
        labels = np.concatenate([source.labels for source in sources])
        return cls(Documents.stack(s.labeled for s in sources), labels, np.concatenate(weights))

    def log_count_ratio(self) -> Vector:
        """Naive Bayes's log ratio of each term's frequency in the two classes; 0 if unseen."""
        counts = [(self.weights * (self.labels == y)) @ self.documents.terms for y in (1, -1)]
        size = (counts[0].sum() + counts[1].sum()) / 2
        positive, negative = (c * size / max(c.sum(), 1e-9) + _SMOOTHING for c in counts)
        return np.log(positive / negative)


def find_sources(
    domains: Sequence[Domain], are_needed: bool = True
) -> tuple[list[Domain], tuple[str, ...]]:
    """The domains with labels of both classes, undersampled, and notes on the labels left unused.

    Class weights would not be enough: the model overfits the few reviews of the rare class, and
    then gives most new text the common one.
    """
    sources, notes = [], []
    for domain in (domain for domain in domains if len(domain.labels)):
        if not has_both_classes(domain.labels):
            side = "positive" if domain.labels[0] > 0 else "negative"
            notes.append(f"The labels of '{domain.name}' are all {side}, so it cannot be a source.")
        elif (kept := even_rows(domain.labels)).all():
            sources.append(domain)
        else:
            unlabeled = Documents.stack([domain.labeled[~kept], domain.unlabeled])
            sources.append(replace(with_labels(domain, kept), unlabeled=unlabeled))
            notes.append(
                f"'{domain.name}' has more labels of one class than of the other, so "
                f"{(~kept).sum():,} of those reviews serve as unlabeled text."
            )
    if are_needed and not sources:
        raise InputError(f"{' '.join(notes)} Give a domain both positive and negative reviews.")
    return sources, tuple(notes)


def even_rows(labels: Vector) -> NDArray[np.bool_]:
    """Which labels undersampling keeps: the rarer class, and a few more of the commoner."""
    is_positive = labels > 0
    rank = np.where(is_positive, is_positive.cumsum(), (~is_positive).cumsum())
    return rank <= _MAX_IMBALANCE * min(is_positive.sum(), (~is_positive).sum()) + _SLACK


def with_labels(domain: Domain, rows: NDArray | slice) -> Domain:
    """The domain with only these of its labeled reviews."""
    return replace(domain, labeled=domain.labeled[rows], labels=domain.labels[rows])


def held_out(
    sources: Sequence[Domain], seed: int, most: int = 4
) -> Iterator[tuple[list[Domain], Domain]]:
    """(training domains, test domain): each source in turn, or folds of the largest.

    Yields nothing when there are too few labels to hold any out.
    """
    large = [source for source in sources if len(source.labels) >= MIN_SOURCE_LABELS]
    if len(large) > 1:
        for index in np.sort(np.random.default_rng(seed).permutation(len(large))[:most]):
            yield [source for source in sources if source is not large[index]], large[index]
        return
    largest = max(sources, key=lambda source: len(source.labels))
    others = [source for source in sources if source is not largest]
    for train, test in folds(largest.labels, 3, seed):
        yield [with_labels(largest, train), *others], with_labels(largest, test)


def folds(labels: Vector, count: int, seed: int) -> list[tuple[NDArray, NDArray]]:
    """Stratified (train, test) rows; none if a class has fewer than `count` members."""
    if min((labels > 0).sum(), (labels < 0).sum()) < count:
        return []
    return list(StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, labels))
