"""Equations 4 and 5, written out again for CVXPY from the paper, on dense matrices."""

from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from sdams_spark.learn import sdams
from sdams_spark.learn.admm import LOSSES
from sdams_spark.learn.domain import Domain, Graph
from sdams_spark.settings.methods import SdamsSettings
from sdams_spark.text.terms.vocabulary import Documents

TERMS, REVIEWS = 40, 120
LOSS = {
    "log": lambda m: cp.logistic(-m),
    "hinge": lambda m: cp.pos(1 - m),
    "square": lambda m: (1 - m) ** 2,
}


def random_domain(rng, truth, name):
    X = rng.random((REVIEWS, TERMS)) < 0.2
    noisy = X @ (truth + 0.5 * rng.normal(size=TERMS)) + rng.normal(size=REVIEWS)
    labels = np.where(noisy > np.median(noisy), 1.0, -1.0)
    documents = Documents(sparse.csr_array(X.astype(np.float32)), X.sum(axis=1) + 1.0)
    first, second = np.nonzero(np.triu(rng.random((TERMS, TERMS)) < 0.08, 1))
    coherent, opposite = rng.integers(1, 6, (2, len(first))).astype(float)
    graph = Graph(first, second, coherent, opposite)
    assert (graph.relations < 0).any()
    return Domain(name, documents, labels, documents[:0], graph, X.sum(axis=0) * 1.0, REVIEWS)


def domains(seed):
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=TERMS)
    return [random_domain(rng, truth, name) for name in "abct"]


def settings_for(loss="log", **changes):
    values = {"alpha": 2e-4, "beta": 0.02, "lambda1": 1e-3, "lambda2": 2e-4, "min_edge_count": 1}
    return SdamsSettings(loss=loss, **values | changes)


def graph_term(graph, u):
    R = graph.relations
    return 2 * np.abs(R) @ cp.abs(u[graph.first] - cp.multiply(np.sign(R), u[graph.second]))


def assert_optimal(objective, variable, ours):
    best = cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
    variable.value = ours
    assert objective.value == pytest.approx(best, rel=1e-4)
    assert np.mean(ours != 0) > 0.2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("loss", LOSSES)
def test_both_equations_match_cvxpy(loss, seed):
    (*sources, target), settings = domains(seed), settings_for(loss)
    trained = sdams.train(sources, settings)
    W = cp.Variable((4, TERMS))
    objective = settings.lambda1 * cp.sum_squares(W) + settings.lambda2 * cp.sum(cp.abs(W))
    for m, source in enumerate(sources, 1):
        X = (
            source.labeled.terms.toarray()
            * trained.scale
            / np.sqrt(source.labeled.lengths)[:, None]
        )
        margins = cp.multiply(source.labels, X @ (W[0] + W[m]))
        objective += cp.mean(LOSS[loss](margins)) + settings.alpha * graph_term(
            source.graph, W[0] + W[m]
        )
    assert trained.solution.convergence.converged
    assert_optimal(objective, W, np.vstack([trained.w, trained.w_m]))

    S = np.array([0.2, 0.05, 0.1])
    model, convergence = sdams.adapt(trained, target, S, settings)
    w_t = cp.Variable(TERMS)
    objective = sum(s * cp.sum_squares(w_m - w_t) for s, w_m in zip(S, trained.w_m, strict=True))
    objective += settings.beta * graph_term(target.graph, trained.w + w_t)
    objective += settings.lambda1 * cp.sum_squares(w_t) + settings.lambda2 * cp.norm1(w_t)
    assert convergence.converged
    assert_optimal(objective, w_t, model.weights / trained.scale - trained.w)


def test_the_printed_graph_term_lowers_the_printed_objective():
    (*sources, target), S, convex = domains(0), np.array([0.2, 0.05, 0.1]), settings_for()
    trained, graph = sdams.train(sources, convex), target.graph

    def printed_objective(settings):
        model, convergence = sdams.adapt(trained, target, S, settings)
        assert convergence.converged
        u = model.weights / trained.scale
        w_t = u - trained.w
        value = S @ ((trained.w_m - w_t) ** 2).sum(axis=1) + settings.lambda1 * w_t @ w_t
        value += 2 * settings.beta * graph.relations @ np.abs(u[graph.first] - u[graph.second])
        return value + settings.lambda2 * np.abs(w_t).sum()

    assert printed_objective(settings_for(graph_term="printed")) < printed_objective(convex) - 1e-3


def test_running_out_of_iterations_is_not_convergence():
    convergence = sdams.train(domains(0)[:3], settings_for(max_iterations=3)).solution.convergence
    assert not convergence.converged and convergence.iterations == 3
    assert max(convergence.primal_residual, convergence.dual_residual) > 1e-4


def test_a_warm_start_saves_iterations():
    sources = domains(0)[:3]
    cold = sdams.train(sources, settings_for())
    warm = sdams.train(sources, settings_for(), start=cold.solution)
    assert warm.solution.convergence.iterations < cold.solution.convergence.iterations / 2


def test_with_no_graph_the_target_gets_the_sources_weighted_mean():
    (*sources, target), S = domains(1), np.array([0.2, 0.05, 0.1])
    trained = sdams.train(sources, settings := settings_for(lambda2=0))
    model, _ = sdams.adapt(trained, replace(target, graph=target.graph[:0]), S, settings)
    expected = trained.w + S @ trained.w_m / (S.sum() + settings.lambda1)
    np.testing.assert_allclose(model.weights, expected * trained.scale)


@given(st.sampled_from(list(LOSSES)), st.floats(-50, 50), st.floats(1e-4, 1e4))
def test_a_prox_is_the_minimiser(name, v, t):
    (m,) = LOSSES[name](np.array([v]), np.array([t]))
    near = m + np.array([0, -1e-3, 1e-3, -1, 1])
    values = t * LOSS[name](cp.Constant(near)).value + (near - v) ** 2 / 2
    assert values[0] <= values.min() + 1e-9
