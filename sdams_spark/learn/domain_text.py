"""A domain's collected text and counts, and how they are put over one vocabulary."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.learn.domain import Domain, Graph, Tagged
from sdams_spark.model.names import domain_of
from sdams_spark.privacy.model_terms import personal_terms
from sdams_spark.text.terms.names import find_names
from sdams_spark.text.terms.seeds import seed_terms
from sdams_spark.text.terms.specs import TAGGED, WORDS, FeatureSpec, current_spec, tagged_terms
from sdams_spark.text.terms.term import Kind, Term, Terms
from sdams_spark.text.terms.vocabulary import Vocabulary, count_terms

_NO_TERM = Term("")


@dataclass(frozen=True)
class DomainText:
    """A domain as the cluster hands it to the driver; `Domain` is the same as matrices."""

    name: str
    """That of its model: a domain has a sample, and a model, for each of its languages."""
    labeled: pa.Array
    labels: NDArray[np.float64]
    unlabeled: pa.Array
    pairs: pa.Table
    """term_a, term_b, coherent, opposite; term_a sorts before term_b."""
    words: pa.Table
    """The word counts: term, count."""
    reviews: int
    language: str = "en"
    labels_in_all: tuple[int, int] | None = None
    """How many positive and negative labels the whole domain has, if this is a sample."""

    @property
    def domain(self) -> str:
        return domain_of(self.name)

    @property
    def texts(self) -> pa.Array:
        """Labeled and unlabeled, mixed evenly, so that any first part is a fair sample too."""
        parts = [each.cast(pa.string()) for each in (self.unlabeled, self.labeled)]
        places = np.concatenate([np.arange(len(each)) / max(len(each), 1) for each in parts])
        return pa.concat_arrays(parts).take(np.argsort(places, kind="stable"))


def encode_domains(
    domains: Sequence[DomainText],
    min_count: int = 2,
    max_terms: int = 300_000,
    spec: FeatureSpec | None = None,
    extra: Iterable[Term] = (),
    keeps_personal: bool = True,
) -> tuple[Vocabulary, list[Domain]]:
    """The vocabulary is the samples' frequent terms, graph nodes, counted words and seeds.

    Each word is there in its negated form too, so that "not" works before one that is rare.
    Seeds and `extra` terms stay even if they look like personal details.
    """
    spec = spec or current_spec()
    samples = [texts for each in domains for texts in (each.labeled, each.unlabeled) if len(texts)]
    least = 1 if spec.name == WORDS else min_count
    frequent = count_terms(spec, samples, least, max_terms)[0] if samples else Terms.of([])
    own, seeds = Terms.of(extra), Terms.of(seed_terms(spec))
    parts = [frequent, own]
    if spec.name != WORDS:
        parts.append(seeds)
        for domain in domains:
            counted = Terms.all_of_kind(domain.words["term"].combine_chunks())
            parts += [_nodes(domain, spec)[0], counted]
        parts += [part[part.is_word].as_kind(Kind.negated) for part in parts]
    terms = Terms.union(parts)
    terms = terms[np.asarray(pc.not_equal(terms.spellings, _NO_TERM.spelling))]
    if not keeps_personal:
        is_given = pc.is_in(terms.spellings, Terms.union([own, seeds]).spellings)
        terms = terms[~personal_terms(terms, samples, spec) | np.asarray(is_given)]
    vocabulary = Vocabulary(spec, terms, is_capped=len(frequent) >= max_terms)
    return vocabulary, [encode_domain(domain, vocabulary) for domain in domains]


def encode_tagged(
    term_lists: Mapping[str, pa.ListArray], max_terms: int, texts: Sequence[pa.Array] = ()
) -> Tagged:
    """Each domain's tagged reviews over one vocabulary, less the personal details in `texts`."""
    tagged = pa.table({"term": pa.chunked_array([each.flatten() for each in term_lists.values()])})
    totals = tagged.group_by("term").aggregate([([], "count_all")])
    ranked = totals.sort_by([("count_all", "descending"), ("term", "ascending")])
    terms = tagged_terms(ranked["term"].combine_chunks()[:max_terms])
    if texts:
        terms = terms[~personal_terms(terms, texts, current_spec(name=WORDS))]
    vocabulary = Vocabulary(current_spec(name=TAGGED), terms)
    documents = {name: vocabulary.encode_tagged(lists) for name, lists in term_lists.items()}
    return Tagged(vocabulary, documents)


def encode_domain(domain: DomainText, vocabulary: Vocabulary) -> Domain:
    """One domain, without the graph nodes and counted words that the vocabulary lacks."""
    terms, spec = vocabulary.terms, vocabulary.spec
    columns = terms.columns(Terms.all_of_kind(domain.words["term"].combine_chunks()))
    counts = domain.words["count"].to_numpy()
    term_counts = np.bincount(columns[columns >= 0], counts[columns >= 0], len(terms))
    labeled, unlabeled = vocabulary.encode(domain.labeled), vocabulary.encode(domain.unlabeled)
    names = find_names([domain.unlabeled, domain.labeled], spec.language)
    names -= {term.spelling for term in seed_terms(spec)}
    return Domain(
        domain.name,
        labeled,
        domain.labels,
        unlabeled,
        _graph(domain, vocabulary),
        term_counts.astype(float),
        domain.reviews,
        terms.holding(names),
        domain.labels_in_all,
    )


def _graph(domain: DomainText, vocabulary: Vocabulary) -> Graph:
    """Phrases that are one term, such as "not good" and "never good", share their edges."""
    nodes, ends = _nodes(domain, vocabulary.spec)
    first, second = np.sort(vocabulary.terms.columns(nodes)[ends], axis=0)
    kept = (first >= 0) & (first != second)
    keys, edge = np.unique((first.astype(np.int64) << 32 | second)[kept], return_inverse=True)
    coherent, opposite = (
        np.bincount(edge, domain.pairs[name].to_numpy()[kept], len(keys)).astype(float)
        for name in ("coherent", "opposite")
    )
    return Graph((keys >> 32).astype(np.int32), keys.astype(np.int32), coherent, opposite)


def _nodes(domain: DomainText, spec: FeatureSpec) -> tuple[Terms, NDArray]:
    """The term for each of the parser's phrases, and (2, pairs): each pair's ends among them."""
    ends = [domain.pairs[name].combine_chunks().cast(pa.string()) for name in ("term_a", "term_b")]
    phrases = pc.dictionary_encode(pa.concat_arrays(ends))
    nodes = Terms.of(_node(spec, phrase) for phrase in phrases.dictionary.to_pylist())
    return nodes, phrases.indices.to_numpy().reshape(2, -1)


@lru_cache(maxsize=2**17)
def _node(spec: FeatureSpec, phrase: str) -> Term:
    return spec.term_for(phrase) or _NO_TERM
