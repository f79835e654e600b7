"""Puts the domains' collected text and counts over one vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.learn.domain import Domain, Graph
from sdams_spark.text.features import Vocabulary, frequent_terms


@dataclass(frozen=True)
class DomainText:
    """A domain as the cluster hands it to the driver; `Domain` is the same as matrices."""

    name: str
    labeled: pa.Array
    labels: NDArray[np.float64]
    unlabeled: pa.Array
    pairs: pa.Table
    """term_a, term_b, coherent, opposite; term_a sorts before term_b."""
    words: pa.Table
    """term, count."""
    reviews: int


def encode_domains(
    domains: Sequence[DomainText], min_count: int = 2, max_terms: int = 300_000
) -> tuple[Vocabulary, list[Domain]]:
    """The vocabulary is the samples' frequent terms, then every graph node and counted word."""
    samples = [texts for domain in domains for texts in (domain.labeled, domain.unlabeled)]
    terms = [frequent_terms(samples, min_count, max_terms)]
    for domain in domains:
        for column in (domain.pairs["term_a"], domain.pairs["term_b"], domain.words["term"]):
            terms.append(pc.unique(column).cast(pa.string()))
    vocabulary = Vocabulary(pc.unique(pa.chunked_array(terms)))
    return vocabulary, [encode_domain(domain, vocabulary) for domain in domains]


def encode_domain(domain: DomainText, vocabulary: Vocabulary) -> Domain:
    """One domain over a vocabulary that holds all of its graph nodes and counted words."""
    term_counts = np.zeros(len(vocabulary))
    term_counts[vocabulary.columns(domain.words["term"])] = domain.words["count"].to_numpy()
    graph = Graph(
        vocabulary.columns(domain.pairs["term_a"]),
        vocabulary.columns(domain.pairs["term_b"]),
        domain.pairs["coherent"].to_numpy().astype(float),
        domain.pairs["opposite"].to_numpy().astype(float),
    )
    labeled, unlabeled = vocabulary.encode(domain.labeled), vocabulary.encode(domain.unlabeled)
    return Domain(
        domain.name, labeled, domain.labels, unlabeled, graph, term_counts, domain.reviews
    )
