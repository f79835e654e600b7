"""How alike two domains are, from 0 to 1: equations 1 and 3 of Wu and Huang (2016)."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import rel_entr

from sdams_spark.learn.domain import Domain, Graph


def term_similarity(m: Domain, n: Domain) -> float:
    """TermSim: 1 minus the Jensen-Shannon divergence, in bits, of the term distributions."""
    if not m.term_counts.any() or not n.term_counts.any():
        return 0.0
    p, q = m.term_counts / m.term_counts.sum(), n.term_counts / n.term_counts.sum()
    mean = (p + q) / 2
    return float(1 - (rel_entr(p, mean).sum() + rel_entr(q, mean).sum()) / (2 * np.log(2)))


def sentiment_similarity(m: Domain, n: Domain, normalised: bool = True) -> float:
    """SentiSim: sum |R_m + R_n| min(N_m, N_n) / sum (|R_m| N_m + |R_n| N_n).

    With raw counts the minimum keeps this near zero whenever one corpus is much the larger, so by
    default each domain's counts are first divided by their total.
    """
    N_m, N_n = m.graph.counts, n.graph.counts
    if normalised:
        N_m, N_n = N_m / max(N_m.sum(), 1), N_n / max(N_n.sum(), 1)
    R_m, R_n = m.graph.relations, n.graph.relations
    _, in_m, in_n = np.intersect1d(_keys(m.graph), _keys(n.graph), return_indices=True)
    shared = np.abs(R_m[in_m] + R_n[in_n]) @ np.minimum(N_m[in_m], N_n[in_n])
    total = np.abs(R_m) @ N_m + np.abs(R_n) @ N_n
    return float(shared / total) if total else 0.0


SIMILARITIES: dict[str, Callable[[Domain, Domain], float]] = {
    "senti": sentiment_similarity,
    "senti-raw": partial(sentiment_similarity, normalised=False),
    "term": term_similarity,
}


def _keys(graph: Graph) -> np.ndarray:
    return graph.first.astype(np.int64) << 32 | graph.second
