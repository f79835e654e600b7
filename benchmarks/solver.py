"""One solve of equation 4 at the paper's size, with its graph term on, against CVXPY's solvers."""

import time
from dataclasses import replace
from typing import Any

import cvxpy as cp
import numpy as np

from benchmarks.measuring import DOMAINS, Bench
from sdams_spark.corpus.reviews import StoredReviews
from sdams_spark.corpus.samples import collect_domains
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn import sdams
from sdams_spark.learn.domain_text import encode_domains
from sdams_spark.learn.labels import Labeled
from sdams_spark.learn.supervised import loss_term
from sdams_spark.settings.methods import SdamsSettings
from sdams_spark.spark.session import start_session
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store

_SETTINGS = SdamsSettings(alpha=1e-6)
_LIMIT_SECONDS = 60
# The open solvers that take the logistic loss, each at a tolerance no tighter than it needs.
_SOLVERS = {
    "CLARABEL": {
        "time_limit": _LIMIT_SECONDS,
        "tol_gap_rel": 1e-3,
        "tol_gap_abs": 1e-4,
        "tol_feas": 1e-4,
    },
    "SCS": {"time_limit_secs": _LIMIT_SECONDS, "eps": 1e-4},
}


def against_cvxpy(bench: Bench) -> dict[str, Any]:
    store, spark = Store(open_storage(str(bench.labeled_store), None)), start_session({})
    sizes = {(domain, True): 1600 // 3 for domain in DOMAINS[:3]}
    texts = collect_domains(
        StoredReviews(Warehouse(spark, store), store.manifest().corpus), sizes, seed=0
    )
    spark.stop()
    # Only terms that the labels or the edges hold, so that neither side solves for idle variables.
    often = [t.pairs["coherent"].to_numpy() + t.pairs["opposite"].to_numpy() >= 3 for t in texts]
    texts = [
        replace(t, pairs=t.pairs.filter(o), words=t.words[:0])
        for t, o in zip(texts, often, strict=True)
    ]
    vocabulary, sources = encode_domains(texts[:3])

    start = time.perf_counter()
    trained = sdams.train(sources, _SETTINGS)
    seconds = time.perf_counter() - start

    W = cp.Variable((len(sources) + 1, len(vocabulary)))
    objective = trained.lambda1 * cp.sum_squares(W) + _SETTINGS.lambda2 * cp.sum(cp.abs(W))
    for m, source in enumerate(sources, 1):
        loss, graph, u = (
            loss_term(Labeled.pool([source]), trained.scale, "log"),
            source.graph,
            W[0] + W[m],
        )
        gaps = u[graph.first] - cp.multiply(np.sign(graph.relations), u[graph.second])
        objective += loss.weights @ cp.logistic(-loss.A @ u)
        objective += 2 * _SETTINGS.alpha * np.abs(graph.relations) @ cp.abs(gaps)
    W.value = np.vstack([trained.w, trained.w_m])
    figures = {
        "terms": len(vocabulary),
        "edges": sum(len(source.graph) for source in sources),
        "ADMM": {"seconds": seconds, "objective": float(objective.value)},
    }
    for name, options in _SOLVERS.items():
        problem = cp.Problem(cp.Minimize(objective))
        problem.solve(name, **options)
        own = problem.solver_stats.solve_time  # Without the time that CVXPY takes to compile.
        figures[name] = {
            "seconds": own,
            "objective": float(objective.value),
            "status": problem.status,
            "ratio": own / seconds,
        }
    return figures
