"""SDAMS (Wu and Huang 2016): multi-task training, equation 4, then adaptation, equation 5."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from sdams_spark.learn.admm import ABSOLUTE, LOSSES, LossTerm, Problem, Solution, solve
from sdams_spark.learn.domain import Domain, Graph
from sdams_spark.learn.fit import Convergence, DomainFit, Fit
from sdams_spark.learn.labels import Labeled, find_sources
from sdams_spark.learn.sdams.similarity import SIMILARITIES, term_similarity
from sdams_spark.learn.supervised import feature_scale, held_out_slope, loss_term, ridge
from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.settings.methods import SdamsSettings

_MAX_LINEARISATIONS = 50
_NO_EDGES = (
    "Its graph has no edge that was seen often enough, so its weights come from the sources alone. "
    "More unlabeled text would help."
)


@dataclass(frozen=True)
class MultiTaskFit:
    """The result of equation 4. The weight of a term is its coefficient times its `scale`."""

    sources: Sequence[Domain]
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


def fit(
    domains: Sequence[Domain], targets: Sequence[str], settings: SdamsSettings, seed: int
) -> Fit:
    """A source gets w + w_m, and any other domain w + w_t."""
    sources, notes = find_sources(domains)
    trained, slope = train(sources, settings), held_out_slope(sources, settings, seed)
    names = [source.name for source in sources]
    fits, solves = {}, [trained.solution.convergence]
    for target in (domain for domain in domains if domain.name in targets):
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
    sources: Sequence[Domain], settings: SdamsSettings, start: MultiTaskFit | None = None
) -> MultiTaskFit:
    """Equation 4, over x = (w, w_1, ..., w_M)."""
    scale = feature_scale(Labeled.pool(sources).log_count_ratio())
    lambda1 = ridge(settings, float(np.mean([len(source.labels) for source in sources])))
    losses = [loss_term(Labeled.pool([source]), scale, settings.loss) for source in sources]
    graphs = [_edges(source.graph, settings) for source in sources]

    loss = LossTerm(
        LOSSES[settings.loss],
        _on_shared_and_own([term.A for term in losses]),
        np.concatenate([term.weights for term in losses]),
    )
    R = np.concatenate([graph.relations for graph in graphs])
    first = _on_shared_and_own([_picker(graph.first, len(scale)) for graph in graphs])
    second = _on_shared_and_own([_picker(graph.second, len(scale)) for graph in graphs])
    problem = Problem("training", [loss], lambda1, settings.lambda2, np.zeros(loss.A.shape[1]))
    edges = _Edges(first, second, R, settings.alpha, np.zeros(loss.A.shape[1]))
    return MultiTaskFit(
        sources, scale, lambda1, _solve(problem, edges, settings, start.solution if start else None)
    )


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
    graph, terms = _edges(target.graph, settings), len(pull)
    first, second = _picker(graph.first, terms), _picker(graph.second, terms)
    edges = _Edges(first, second, graph.relations, settings.beta, trained.w)
    solution = _solve(problem, edges, settings)
    transferred = problem.prox(np.zeros(terms), 0.0)
    return trained.model(transferred, solution.x - transferred), solution.convergence


@dataclass(frozen=True)
class _Edges:
    """A graph term: edge e joins u_i = first[e] @ (base + x) and u_j = second[e] @ (base + x)."""

    first: sparse.csr_array
    second: sparse.csr_array
    R: Vector
    coefficient: float
    base: Vector

    @property
    def weights(self) -> Vector:
        # The paper sums over ordered pairs, which counts each edge twice.
        return 2 * self.coefficient * np.abs(self.R)

    def fused(self, rows: np.ndarray) -> LossTerm:
        """|R_ij| |u_i - sign(R_ij) u_j| over the given edges."""
        A = (self.first - sparse.diags_array(np.sign(self.R)) @ self.second).tocsr()[rows]
        return LossTerm(ABSOLUTE, A, self.weights[rows], A @ self.base)


def _solve(
    problem: Problem, edges: _Edges, settings: SdamsSettings, start: Solution | None = None
) -> Solution:
    limits = (settings.tolerance, settings.max_iterations)
    convex = replace(problem, terms=[*problem.terms, edges.fused(edges.R != 0)])
    solution = solve(convex, *limits, start)
    if settings.graph_term == "convex":
        return solution

    # As printed, an opposite edge adds -|R_ij| |u_i - u_j|. The concave-convex procedure replaces
    # it by its tangent and solves again, which lowers the objective until the signs settle.
    convex = replace(problem, terms=[*problem.terms, edges.fused(edges.R > 0)])
    opposite = (edges.R < 0) & (edges.weights > 0)
    differences, weights = (edges.first - edges.second)[opposite], edges.weights[opposite]
    signs = np.zeros(len(weights))
    for linearisation in range(_MAX_LINEARISATIONS):
        gaps = differences @ (edges.base + solution.x)
        previous, signs = (
            signs,
            np.where(np.abs(gaps) > 10 * settings.tolerance, np.sign(gaps), signs),
        )
        if linearisation and np.array_equal(signs, previous):
            return solution
        pull = problem.pull + differences.T @ (weights * signs)
        solution = solve(replace(convex, pull=pull), *limits, solution)
    return replace(solution, convergence=replace(solution.convergence, converged=False))


def _edges(graph: Graph, settings: SdamsSettings) -> Graph:
    return graph[graph.counts >= settings.min_edge_count]


def _picker(columns: np.ndarray, width: int) -> sparse.csr_array:
    """The matrix whose row e picks element `columns[e]` of a vector."""
    rows = len(columns)
    return sparse.csr_array((np.ones(rows), columns, np.arange(rows + 1)), shape=(rows, width))


def _on_shared_and_own(blocks: Sequence[sparse.csr_array]) -> sparse.csr_array:
    """The map from (w, w_1, ..., w_M) to every block_m @ (w + w_m)."""
    return sparse.hstack([sparse.vstack(blocks), sparse.block_diag(blocks)], format="csr")
