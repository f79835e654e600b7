"""Puts the domains' collected text and counts over one vocabulary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.learn.domain import Domain, Graph
from sdams_spark.learn.ensemble import GROUPS, Tagged
from sdams_spark.text.features import Vocabulary, batches, frequent_terms
from sdams_spark.text.tokens import count_words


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
    language: str = "en"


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


def encode_words(domains: Sequence[DomainText], max_terms: int) -> tuple[Vocabulary, list[Domain]]:
    """The domains' reviews over plain words, without their graphs and word counts."""
    samples = (texts for domain in domains for texts in (domain.labeled, domain.unlabeled))
    tallies = [count_words(batch) for texts in samples for batch in batches(texts)]
    vocabulary = Vocabulary(_commonest(tallies, max_terms), negation_scope=0)
    bare = (replace(each, pairs=each.pairs[:0], words=each.words[:0]) for each in domains)
    return vocabulary, [encode_domain(domain, vocabulary) for domain in bare]


def encode_tagged(
    term_lists: Mapping[str, pa.ListArray], max_terms: int
) -> tuple[Vocabulary, Tagged]:
    """Each domain's tagged reviews over one vocabulary."""
    tallies = [pc.value_counts(lists.flatten()).flatten() for lists in term_lists.values()]
    vocabulary = Vocabulary(_commonest(tallies, max_terms))
    groups = pc.index_in(pc.utf8_slice_codeunits(vocabulary.terms, -1), pa.array(GROUPS))
    documents = {name: vocabulary.encode_terms(lists) for name, lists in term_lists.items()}
    return vocabulary, Tagged(documents, groups.to_numpy())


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


def _commonest(tallies: Sequence[tuple[pa.Array, NDArray]], limit: int) -> pa.Array:
    table = pa.concat_tables(pa.table(list(tally), ["term", "count"]) for tally in tallies)
    totals = table.group_by("term").aggregate([("count", "sum")])
    ranked = totals.sort_by([("count_sum", "descending"), ("term", "ascending")])
    return ranked["term"].combine_chunks()[:limit]
