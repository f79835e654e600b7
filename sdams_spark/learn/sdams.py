"""SDAMS (Wu and Huang 2016): multi-task training, equation 4, then adaptation, equation 5."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sdams_spark.learn.admm import (
    LOSSES,
    Convergence,
    LossTerm,
    Problem,
    Solution,
    soft_threshold,
    solve,
)
from sdams_spark.learn.domain import Domain, Graph
from sdams_spark.learn.labels import Labeled, find_sources, held_out
from sdams_spark.learn.method import DomainFit, Fit, Needs, Task
from sdams_spark.learn.metrics import balanced_accuracy
from sdams_spark.learn.similarity import SIMILARITIES, term_similarity
from sdams_spark.learn.supervised import feature_scale, held_out_slope, loss_term, ridge
from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.settings.methods import SdamsSettings

_MAX_LINEARISATIONS = 50
_NO_EDGES = (
    "Its graph has no edge that was seen often enough, so its weights come from the sources alone. "
    "More unlabeled text would help."
)

_MIN_GAIN = 0.001
"""A smaller gain is noise, and does not displace the value that was given."""


@dataclass(frozen=True)
class MultiTaskFit:
    """The result of equation 4. The weight of a term is its coefficient times its `scale`."""

    scale: Vector
    lambda1: float
    solution: Solution

    @property
    def w(self) -> Vector:
        """(terms,): the global model."""
        return self.solution.x[: len(self.scale)]

    @property
    def w_m(self) -> Vector:
        """(sources, terms): the domain-specific models."""
        return self.solution.x.reshape(-1, len(self.scale))[1:]

    def model(self, transferred: Vector | float = 0.0, own: Vector | float = 0.0) -> LinearModel:
        return LinearModel(self.w * self.scale, transferred * self.scale, own * self.scale)


class Sdams:
    """A source gets w + w_m, and any other domain w + w_t."""

    needs = Needs(graphs=True)

    def fit(self, task: Task) -> Fit:
        sources, notes = find_sources(task.domains)
        settings, seed = task.settings.sdams, task.settings.seed
        if settings.tune:
            settings, note = tune(sources, settings, seed)
            notes += (note,)
        trained, slope = train(sources, settings), held_out_slope(sources, settings, seed)
        names = [source.name for source in sources]
        fits, solves = {}, [trained.solution.convergence]
        for target in task.targets:
            if target.name in names:
                model = trained.model(own=trained.w_m[names.index(target.name)])
                fits[target.name] = DomainFit(replace(model, slope=slope))
                continue
            S = similarities(sources, target, settings.similarity)
            model, convergence = adapt(trained, target, S, settings)
            shares = dict(zip(names, (S / S.sum()).tolist(), strict=True)) if S.any() else {}
            remarks = () if len(_edges(target.graph, settings)) else (_NO_EDGES,)
            fits[target.name] = DomainFit(replace(model, slope=slope), shares, notes=remarks)
            solves.append(convergence)
        return Fit(fits, replace(trained.model(), slope=slope), tuple(solves), notes)


def train(
    sources: Sequence[Domain], settings: SdamsSettings, start: Solution | None = None
) -> MultiTaskFit:
    """Equation 4, over x = (w, w_1, ..., w_M)."""
    scale = feature_scale(Labeled.pool(sources).log_count_ratio())
    losses = [loss_term(Labeled.pool([source]), scale, settings.loss) for source in sources]
    X = _on_shared_and_own([term.A for term in losses])
    loss = LossTerm(LOSSES[settings.loss], X, np.concatenate([term.weights for term in losses]))
    lambda1, zeros = _lambda1(sources, settings), np.zeros(X.shape[1])
    problem = Problem("training", [loss], lambda1, settings.lambda2, zeros)
    graphs = [_edges(source.graph, settings) for source in sources]
    ends = [_ends(graph, len(scale)) for graph in graphs]
    first, second = map(_on_shared_and_own, zip(*ends, strict=True))
    R = np.concatenate([graph.relations for graph in graphs])
    edges = _GraphTerm(settings.alpha, R, first, second, zeros)
    return MultiTaskFit(scale, lambda1, _solve(problem, edges, settings, start))


def similarities(sources: Sequence[Domain], target: Domain, measure: str) -> Vector:
    """S(m, t). A graph that shares no edge with any source's says nothing, so terms stand in."""
    S = np.array([SIMILARITIES[measure](source, target) for source in sources])
    return S if S.any() else np.array([term_similarity(source, target) for source in sources])


def adapt(
    trained: MultiTaskFit, target: Domain, S: Vector, settings: SdamsSettings
) -> tuple[LinearModel, Convergence]:
    """Equation 5, whose first term is sum(S) |w_t|^2 - 2 (S . w_m) . w_t plus a constant."""
    l2, pull = S.sum() + trained.lambda1, 2 * S @ trained.w_m
    problem = Problem(f"adaptation to {target.name}", [], l2, settings.lambda2, pull)
    graph = _edges(target.graph, settings)
    edges = _GraphTerm(settings.beta, graph.relations, *_ends(graph, len(pull)), trained.w)
    solution = _solve(problem, edges, settings)
    transferred = problem.prox(np.zeros_like(pull), 0.0)  # What w_t would be with no graph.
    return trained.model(transferred, solution.x - transferred), solution.convergence


def tune(
    sources: Sequence[Domain], settings: SdamsSettings, seed: int
) -> tuple[SdamsSettings, str]:
    """One pass of coordinate search, with held-out sources as targets; and a note on it."""
    splits = list(held_out(sources, seed))
    if not splits:
        return settings, "There are too few labels to hold any out, so nothing was tuned."
    lambda1 = _lambda1(sources, settings)
    grid = {
        "lambda1": (lambda1 / 4, lambda1 * 4),
        "lambda2": (0.0, 1e-5),
        "alpha": (0.0, 1e-7, 1e-6, 1e-5),
        "beta": (0.0, 1e-4, 1e-3, 1e-2),
        "min_edge_count": (2, 4, 8),
    }
    starts: list[Solution | None] = [None] * len(splits)

    def accuracy(candidate: SdamsSettings) -> float:
        results = []
        for number, (training, test) in enumerate(splits):
            trained = train(training, candidate, starts[number])
            starts[number] = trained.solution
            S = similarities(training, test, candidate.similarity)
            model, _ = adapt(trained, test, S, candidate)
            results.append(balanced_accuracy(test.labels, model.scores(test.labeled)))
        return float(np.mean(results))

    best = accuracy(settings)
    for name, values in grid.items():
        for candidate in [settings.model_copy(update={name: value}) for value in values]:
            if candidate != settings and (score := accuracy(candidate)) > best + _MIN_GAIN:
                settings, best = candidate, score
    chosen = settings.model_dump() | {"lambda1": settings.lambda1 or lambda1}
    listed = ", ".join(f"{name} = {chosen[name]:.3g}" for name in grid)
    return settings, f"Tuning chose {listed}, with a held-out balanced accuracy of {best:.3f}."


class _GraphTerm(NamedTuple):
    """coefficient * G(R, u). Edge e joins u_i = first[e] @ (base + x) to u_j, by `second`."""

    coefficient: float
    R: Vector
    first: sparse.csr_array
    second: sparse.csr_array
    base: Vector


def _solve(
    problem: Problem, edges: _GraphTerm, settings: SdamsSettings, start: Solution | None = None
) -> Solution:
    """Minimise the problem plus the graph term: the sum of |R_ij| |u_i - sign(R_ij) u_j|."""
    coefficient, R, first, second, base = edges
    weights = 2 * coefficient * np.abs(R)  # The paper's ordered pairs count each edge twice.
    fused = (first - sparse.diags_array(np.sign(R)) @ second).tocsr()

    def solve_with(rows: np.ndarray, pull: Vector, start: Solution | None) -> Solution:
        term = LossTerm(soft_threshold, fused[rows], weights[rows], fused[rows] @ base)
        whole = replace(problem, terms=[*problem.terms, term], pull=pull)
        return solve(whole, settings.tolerance, settings.max_iterations, start)

    solution = solve_with(R != 0, problem.pull, start)
    if settings.graph_term == "convex":
        return solution

    # As printed, an opposite edge adds -|R_ij| |u_i - u_j|. The concave-convex procedure replaces
    # it by its tangent and solves again, which lowers the objective until the signs settle.
    opposite = (R < 0) & (weights > 0)
    differences, signs = (first - second)[opposite], np.zeros(opposite.sum())
    for linearisation in range(_MAX_LINEARISATIONS):
        gaps, previous = differences @ (base + solution.x), signs
        signs = np.where(np.abs(gaps) > 10 * settings.tolerance, np.sign(gaps), signs)
        if linearisation and np.array_equal(signs, previous):
            return solution
        tangent = differences.T @ (weights[opposite] * signs)
        solution = solve_with(R > 0, problem.pull + tangent, solution)
    return replace(solution, convergence=replace(solution.convergence, converged=False))


def _lambda1(sources: Sequence[Domain], settings: SdamsSettings) -> float:
    return ridge(settings, float(np.mean([len(source.labels) for source in sources])))


def _edges(graph: Graph, settings: SdamsSettings) -> Graph:
    return graph[graph.counts >= settings.min_edge_count]


def _ends(graph: Graph, terms: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Two matrices, (edges, terms), whose rows pick each edge's first and second term."""
    identity = sparse.eye_array(terms, format="csr")
    return identity[graph.first], identity[graph.second]


def _on_shared_and_own(blocks: Sequence[sparse.csr_array]) -> sparse.csr_array:
    """The map from (w, w_1, ..., w_M) to every block_m @ (w + w_m)."""
    return sparse.hstack([sparse.vstack(blocks), sparse.block_diag(blocks)], format="csr")
