"""ADMM (Boyd et al. 2011) for sums of losses of sparse linear maps, under an elastic net:

    minimise  sum_k weights_k . f_k(A_k x + offset_k)  +  l2 |x|^2  +  l1 |x|_1  -  pull . x

Each term, and the elastic net, gets a copy z_k of its argument and a penalty rho_k of its own.
The x-update is solved by conjugate gradients from the last x, so no dense matrix is ever formed
and a penalty can change for free.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.linalg import norm
from scipy import optimize, sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from sdams_spark.model.linear import Vector

_OVER_RELAXATION = 1.6
_CG_REDUCTION = 0.2
_ADAPT_EVERY = 5
_ADAPT_UNTIL = 1000
"""Convergence is only guaranteed once the penalties stop changing."""

Prox = Callable[[Vector, Vector], Vector]
"""A convex loss f of the margin m = y * score is given by its proximal operator, `prox(v, t)`:
for each element, the m that minimises t * f(m) + (m - v)^2 / 2."""


def soft_threshold(v: Vector, t: Vector | float) -> Vector:
    """The prox of |m|."""
    return v - np.clip(v, -t, t)


def _prox_logistic(v: Vector, t: Vector) -> Vector:
    # m - v - t * expit(-m) is convex below zero and concave above, so Newton's method, started
    # between zero and the root, approaches the root from one side and cannot overshoot.
    return optimize.newton(
        lambda m: m - v - t * expit(-m),
        np.clip(0, v, v + t),
        lambda m: 1 + t * expit(m) * expit(-m),
        tol=1e-10,
        maxiter=100,
    ).reshape(v.shape)


LOSSES: dict[str, Prox] = {
    "square": lambda v, t: (v + 2 * t) / (1 + 2 * t),  # (1 - m)^2
    "hinge": lambda v, t: v + np.clip(1 - v, 0, t),  # max(1 - m, 0)
    "log": _prox_logistic,  # log(1 + exp(-m))
}


@dataclass(frozen=True)
class LossTerm:
    """weights . loss(A x + offset), with A of shape (rows, variables)."""

    loss: Prox
    A: sparse.csr_array
    weights: Vector
    offset: Vector | float = 0.0

    def prox(self, v: Vector, rho: float) -> Vector:
        return self.loss(v + self.offset, self.weights / rho) - self.offset


@dataclass(frozen=True)
class Problem:
    """The objective above. `l2` must be positive, which makes the solution unique."""

    name: str
    terms: Sequence[LossTerm]
    l2: float
    l1: float
    pull: Vector

    def prox(self, v: Vector, rho: float) -> Vector:
        """The prox of everything but the terms."""
        return soft_threshold(rho * v + self.pull, self.l1) / (rho + 2 * self.l2)


@dataclass(frozen=True)
class Convergence:
    """How one solve ended."""

    problem: str
    converged: bool
    iterations: int
    primal_residual: float
    dual_residual: float


@dataclass(frozen=True)
class Solution:
    """The minimiser, or the last iterate if `convergence` says that it was not reached."""

    x: Vector
    convergence: Convergence
    duals: Sequence[Vector] = ()


def solve(
    problem: Problem, tolerance: float, max_iterations: int, start: Solution | None = None
) -> Solution:
    """Minimise until the relative primal and dual residuals are both within `tolerance`."""
    terms = [term for term in problem.terms if term.weights.any()]
    # A variable that no term touches has a closed form, and most of a vocabulary is like that.
    x = problem.prox(np.zeros_like(problem.pull), 0.0)
    coupled = np.unique(np.concatenate([np.empty(0, int), *(term.A.indices for term in terms)]))
    if not len(coupled):
        return Solution(x, Convergence(problem.name, True, 0, 0.0, 0.0))

    terms = [replace(term, A=term.A[:, coupled]) for term in terms]
    reduced = replace(problem, terms=terms, pull=problem.pull[coupled])
    first, duals = (start.x, start.duals) if start else (x, ())
    solution = _iterate(reduced, first[coupled], duals, tolerance, max_iterations)
    x[coupled] = solution.x
    return replace(solution, x=x)


class _Split:
    """One constraint A x = z, with its multiplier y and its penalty rho."""

    def __init__(
        self, A: sparse.csr_array, prox: Callable[[Vector, float], Vector], rho: float, x: Vector
    ) -> None:
        self.A, self.At, self.prox, self.rho = A, A.T, prox, rho
        self.diagonal = np.bincount(A.indices, A.data**2, minlength=len(x))
        self.Ax = self.z = A @ x
        self.y = np.zeros_like(self.z)
        self.change = np.zeros_like(self.z)

    def update(self, x: Vector) -> None:
        self.Ax = self.A @ x
        relaxed = _OVER_RELAXATION * self.Ax + (1 - _OVER_RELAXATION) * self.z
        z = self.prox(relaxed + self.y / self.rho, self.rho)
        self.y = self.y + self.rho * (relaxed - z)
        self.z, self.change = z, z - self.z

    def adapt_penalty(self, primal_scale: float, dual_scale: float) -> None:
        """Residual balancing, on residuals relative to the size of the iterates."""
        primal = norm(self.Ax - self.z) / primal_scale
        dual = self.rho * norm(self.At @ self.change) / dual_scale
        if primal > 5 * dual:
            self.rho *= 2
        elif dual > 5 * primal:
            self.rho /= 2


def _iterate(
    problem: Problem, x: Vector, duals: Sequence[Vector], tolerance: float, max_iterations: int
) -> Solution:
    splits = [_Split(t.A, t.prox, 0.3 * float(t.weights.mean()), x) for t in problem.terms]
    net = _Split(sparse.eye_array(len(x), format="csr"), problem.prox, 2 * problem.l2, x)
    splits.append(net)
    if [len(y) for y in duals] == [len(split.y) for split in splits]:
        for split, y in zip(splits, duals, strict=True):
            split.y = y

    for iteration in range(1, max_iterations + 1):
        x = x + _x_step(splits)
        for split in splits:
            split.update(x)

        # Floors keep the ratios meaningful when the solution, or every multiplier, is zero.
        scales = [max(norm(s.Ax), norm(s.z), 0.01 * norm(x), 1e-4) for s in splits]
        dual_scale = max(norm(net.y), 0.02 * problem.l2 * norm(x), 1e-12)
        primal = max(norm(s.Ax - s.z) / scale for s, scale in zip(splits, scales, strict=True))
        dual = norm(sum(s.At @ s.y for s in splits)) / dual_scale
        if converged := bool(max(primal, dual) <= tolerance):
            break
        if iteration % _ADAPT_EVERY == 0 and iteration < _ADAPT_UNTIL:
            for split, scale in zip(splits, scales, strict=True):
                split.adapt_penalty(scale, dual_scale)

    convergence = Convergence(problem.name, converged, iteration, float(primal), float(dual))
    return Solution(net.z, convergence, [split.y for split in splits])


def _x_step(splits: Sequence[_Split]) -> Vector:
    """Towards the minimiser of the augmented Lagrangian in x."""
    *terms, net = splits
    residual = sum(s.At @ (s.rho * (s.z - s.Ax) - s.y) for s in splits)
    diagonal = sum(s.rho * s.diagonal for s in splits)
    shape = (len(net.z), len(net.z))
    hessian = LinearOperator(
        shape, lambda v: sum((s.At @ (s.rho * (s.A @ v)) for s in terms), net.rho * v), dtype=float
    )
    jacobi = LinearOperator(shape, lambda v: v / diagonal, dtype=float)
    return cg(hessian, residual, rtol=_CG_REDUCTION, maxiter=100, M=jacobi)[0]
