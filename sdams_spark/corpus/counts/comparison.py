"""Compares a corpus's domains with each other, and each with itself in the corpus before."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

from sdams_spark.corpus.counts.tops import aggregates
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.domain_text import encode_domains
from sdams_spark.learn.sdams.similarity import sentiment_similarity, term_similarity
from sdams_spark.store.manifest import Corpus, Drift, Matrix
from sdams_spark.store.store import Store


def add_comparisons(store: Store, corpus: Corpus, before: Corpus | None) -> None:
    """Fill in the corpus's similarity matrices and each domain's drift."""
    texts = aggregates(store, corpus)
    _, encoded = encode_domains([*texts, *(aggregates(store, before) if before else [])])
    domains, earlier = encoded[: len(texts)], {each.name: each for each in encoded[len(texts) :]}
    corpus.term_similarity = _matrix(domains, term_similarity)
    corpus.sentiment_similarity = _matrix(domains, sentiment_similarity)
    for domain in domains:
        if old := earlier.get(domain.name):
            has_graphs = len(domain.graph.counts) and len(old.graph.counts)
            corpus.domains[domain.name].drift = Drift(
                reviews_before=old.reviews,
                terms=_distance(domain, old, term_similarity),
                graph=_distance(domain, old, sentiment_similarity) if has_graphs else None,
            )


def _distance(new: Domain, old: Domain, similarity: Callable[[Domain, Domain], float]) -> float:
    # A domain with nothing to compare is not similar to itself, but it has not drifted either.
    itself = max(similarity(new, new), similarity(old, old))
    return round(max(itself - similarity(new, old), 0), 9)


def _matrix(domains: Sequence[Domain], similarity: Callable[[Domain, Domain], float]) -> Matrix:
    matrix: Matrix = {domain.name: {} for domain in domains}
    for m, n in combinations_with_replacement(domains, 2):
        matrix[m.name][n.name] = matrix[n.name][m.name] = round(similarity(m, n), 9)
    return matrix
