import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB

from sdams_spark.learn.ss_fe import ConceptSpace, base_classifiers, fit_theta
from sdams_spark.settings.methods import SsFeSettings
from sdams_spark.text.terms.vocabulary import Documents


def documents(X):
    return Documents(sparse.csr_array(X.astype(np.float32)), X.sum(axis=1) + 1.0)


@pytest.mark.parametrize("distance", ["t2", "unsquared", "per-term"])
@pytest.mark.parametrize("shape", [(30, 80), (80, 30)])
def test_distances_match_a_dense_svd(shape, distance):
    rng = np.random.default_rng(0)
    target, source = rng.random(shape) < 0.2, rng.random((25, shape[1])) < 0.4
    _, sigma, Vt = np.linalg.svd(target.astype(float), full_matrices=False)
    k = np.argmax(np.cumsum(sigma**2) >= 0.9 * np.sum(sigma**2)) + 1
    L = np.diag(sigma[:k] ** (1 if distance == "unsquared" else 2))

    def T2(X):
        values = np.diag(X @ Vt[:k].T @ np.linalg.inv(L) @ Vt[:k] @ X.T)
        return values / X.sum(axis=1) if distance == "per-term" else values

    space = ConceptSpace(documents(target), SsFeSettings(variance=0.9, distance=distance))
    np.testing.assert_allclose(space.distances(documents(source)), T2(source))
    assert space.threshold == pytest.approx(T2(target).max())


def test_selection_drops_distant_reviews_but_never_a_whole_class():
    rng = np.random.default_rng(0)
    target = rng.random((200, 30)) < 0.1
    source, labels = np.vstack([target[:20], rng.random((20, 30)) < 0.95]), np.repeat([1, -1], 20)
    kept = ConceptSpace(documents(target), SsFeSettings()).selects(documents(source), labels)
    assert kept[:20].all() and kept[20:].sum() == 2


def test_each_base_classifier_is_naive_bayes_on_its_group():
    rng = np.random.default_rng(0)
    X, labels, groups = rng.random((60, 20)) < 0.4, np.repeat([1.0, -1.0], 30), np.arange(20) % 4
    g = X @ base_classifiers(documents(X), labels, groups).toarray()
    for k in range(4):
        log_p = MultinomialNB().fit(X[:, groups == k], labels).predict_log_proba(X[:, groups == k])
        np.testing.assert_allclose(g[:, k], log_p[:, 1] - log_p[:, 0], atol=1e-5)


def test_the_ensemble_finds_the_informative_group_and_the_shift():
    rng = np.random.default_rng(0)
    labels, g = np.repeat([1.0, -1.0], 200), rng.normal(size=(400, 4))
    g[:, 1] += 1.5 * labels + 2
    theta, intercept = fit_theta(g, labels, 0)
    assert theta[1] > 0.6 and intercept / theta[1] == pytest.approx(-2, abs=0.4)
