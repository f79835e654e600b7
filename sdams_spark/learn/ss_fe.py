"""PCA-SS, FE and SS-FE (Xia et al. 2013).

Sample selection (SS) keeps the source reviews that lie in the target's concept space. The feature
ensemble (FE) has a naive Bayes model for each tag group, and weighs them to suit the target.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import MultinomialNB

from sdams_spark.learn.calibration import fit_slope
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.labels import Labeled, even_rows, find_sources, folds
from sdams_spark.learn.method import DomainFit, Fit, Needs, Task
from sdams_spark.learn.metrics import class_weights
from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.settings.methods import SsFeSettings
from sdams_spark.text.terms.specs import WORDS
from sdams_spark.text.terms.vocabulary import Documents

_BLOCK_ROWS = 2048
_MIN_KEPT = 0.1
"""The share of each class that is kept, however far from the target it lies."""

GROUPS = "JVNO"
"""Adjectives and adverbs, verbs, nouns, and the others."""
_MIN_REVIEWS = 3
_UPDATES = 50_000


class PcaSs:
    """Naive Bayes on the source reviews that selection keeps."""

    needs = Needs(features=WORDS)

    def fit(self, task: Task) -> Fit:
        sources, notes = find_sources(task.domains)
        data, unigrams, fits = Labeled.pool(sources), _fit_unigrams(sources, task.settings.seed), {}
        for target in task.targets:
            kept, note = _select(data, target, task)
            change = naive_bayes(data.documents[kept], data.labels[kept]) - unigrams.weights
            fits[target.name] = DomainFit(replace(unigrams, from_sources=change), notes=(note,))
        return Fit(fits, unigrams, notes=notes)


class Fe:
    """The feature ensemble, over tagged words. Its global model is over plain words."""

    needs = Needs(target_labels=True, tags=True, features=WORDS)
    selects = False

    def fit(self, task: Task) -> Fit:
        sources, notes = find_sources(task.domains)
        fits = {target.name: self._fit_target(task, sources, target) for target in task.targets}
        return Fit(fits, _fit_unigrams(sources, task.settings.seed), notes=notes)

    def _fit_target(self, task: Task, sources: Sequence[Domain], target: Domain) -> DomainFit:
        tagged = task.tagged
        assert tagged is not None
        others = [source for source in sources if source.name != target.name]
        rows = {domain.name: even_rows(domain.labels) for domain in task.domains}
        documents = Documents.stack(tagged.documents[s.name][rows[s.name]] for s in others)
        data = Labeled.pool(others)
        kept, *notes = _select(data, target, task) if self.selects else (slice(None),)
        base = base_classifiers(documents[kept], data.labels[kept], tagged.groups)
        g = (tagged.documents[target.name].terms @ base).toarray()
        theta, intercept = fit_theta(g, target.labels, task.settings.seed)
        slope = fit_slope(g @ theta + intercept, target.labels)
        even = base @ np.full(len(GROUPS), 1 / len(GROUPS))
        model = LinearModel(np.zeros_like(even), even, base @ theta - even, intercept, 0, slope)
        listed = ", ".join(f"{k} {weight:.2f}" for k, weight in zip(GROUPS, theta, strict=True))
        return DomainFit(model, notes=(*notes, f"Tag groups weigh {listed}."))


class SsFe(Fe):
    """The feature ensemble, on the source reviews that selection keeps."""

    selects = True


def _fit_unigrams(sources: Sequence[Domain], seed: int) -> LinearModel:
    """Naive Bayes on all the labels. It is overconfident, so a slope is fitted on folds."""
    data = Labeled.pool(sources)
    scores = np.zeros(len(data.labels))
    for train, test in folds(data.labels, 3, seed):
        weights = naive_bayes(data.documents[train], data.labels[train])
        scores[test] = data.documents.terms[test] @ weights
    model = LinearModel.unadapted(naive_bayes(data.documents, data.labels))
    return replace(model, length_power=0, slope=fit_slope(scores, data.labels))


def _select(data: Labeled, target: Domain, task: Task) -> tuple[NDArray, str]:
    """Which source reviews selection keeps for this target, and a note that says how many."""
    space = ConceptSpace(target.text, task.settings.ss_fe, task.settings.seed)
    kept = space.selects(data.documents, data.labels)
    return kept, (
        f"Selection kept {kept.sum():,} of {len(kept):,} source reviews, "
        f"by their distance from {space.size:,} of this domain's."
    )


class ConceptSpace:
    """The leading right singular vectors P of a sample X of the target's reviews.

    From the Gram matrix X X' = U L U', P = X' U L^(-1/2), so nothing as wide as the vocabulary
    is ever dense.
    """

    def __init__(self, text: Documents, settings: SsFeSettings, seed: int = 0) -> None:
        sample = text[np.random.default_rng(seed).permutation(len(text))[: settings.concept_sample]]
        self._X, self._distance = sample.terms.astype(float), settings.distance
        self.size = len(sample)
        L, U = linalg.eigh((self._X @ self._X.T).toarray(), driver="evd")
        L, U = L[::-1], U[:, ::-1]
        rank = int((1e-9 * max(L[0], 1) < L).sum())
        k = min(int(np.searchsorted(np.cumsum(L[:rank]), settings.variance * L.sum())) + 1, rank)
        self._whitening = U[:, :k] / L[:k] ** (0.75 if settings.distance == "unsquared" else 1)
        self.threshold = float(self.distances(sample).max())

    def distances(self, documents: Documents) -> Vector:
        """Hotelling's T2(x) = x P inv(L) P' x', for each review."""
        T2 = np.zeros(len(documents))
        for start in range(0, len(documents), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            z = (documents.terms[rows] @ self._X.T).toarray() @ self._whitening
            T2[rows] = np.einsum("ij,ij->i", z, z)
        if self._distance == "per-term":
            return T2 / np.maximum(np.diff(documents.terms.indptr), 1)
        return T2

    def selects(self, documents: Documents, labels: Vector) -> NDArray[np.bool_]:
        """For each review, whether it is no further out than the target's own furthest."""
        distances = self.distances(documents)
        kept = distances <= self.threshold * (1 + 1e-9)
        for label in (1, -1):
            rows = np.flatnonzero(labels == label)
            kept[rows[np.argsort(distances[rows])[: ceil(_MIN_KEPT * len(rows))]]] = True
        return kept


def naive_bayes(documents: Documents, labels: Vector, among: NDArray | bool = True) -> Vector:
    """(terms,): log-odds of the chosen terms that are in at least three reviews; 0 for the rest."""
    columns = np.flatnonzero((documents.terms.sum(axis=0) >= _MIN_REVIEWS) & among)
    weights = np.zeros(documents.terms.shape[1])
    if len(columns):
        model = MultinomialNB().fit(documents.terms[:, columns], labels, class_weights(labels))
        negative, positive = model.feature_log_prob_
        weights[columns] = positive - negative
    return weights


def base_classifiers(documents: Documents, labels: Vector, groups: NDArray) -> sparse.csr_array:
    """(terms, 4): g = X @ this is each tag group's log-odds. `groups` indexes GROUPS."""
    weights = sum(naive_bayes(documents, labels, groups == k) for k in range(len(GROUPS)))
    return sparse.csr_array((weights, (np.arange(len(groups)), groups)), (len(groups), len(GROUPS)))


def fit_theta(g: NDArray, labels: Vector, seed: int) -> tuple[Vector, float]:
    """The groups' weights, whose sizes add up to 1, and an intercept, by perceptron loss.

    Zero minimises that loss, and the last iterate is erratic, so the iterates are averaged,
    starting from equal weights.
    """
    spread = float(g.sum(axis=1).std()) or 1.0
    perceptron = SGDClassifier(
        loss="perceptron",
        penalty=None,
        learning_rate="constant",
        eta0=0.003,
        average=True,
        max_iter=max(_UPDATES // len(labels), 1),
        tol=None,
        class_weight="balanced",
        random_state=seed,
    ).fit(g / spread, labels, coef_init=np.ones((1, len(GROUPS))))
    theta, size = perceptron.coef_[0], np.abs(perceptron.coef_).sum()
    return theta / size, float(perceptron.intercept_[0] * spread / size)
