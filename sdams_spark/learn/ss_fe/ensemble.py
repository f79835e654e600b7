"""FE (Xia et al. 2013): naive Bayes for each tag group, weighted to suit the target."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import MultinomialNB

from sdams_spark.learn.metrics import class_weights
from sdams_spark.model.linear import Vector
from sdams_spark.text.terms.vocabulary import Documents

GROUPS = "JVNO"
"""Adjectives and adverbs, verbs, nouns, and the others."""
_MIN_REVIEWS = 3
_UPDATES = 50_000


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
