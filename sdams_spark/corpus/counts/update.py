"""Brings a new corpus's annotations, counts and similarities up to date, from its base's."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.progress import spark_step
from sdams_spark.corpus import pools
from sdams_spark.corpus.annotations import annotate
from sdams_spark.corpus.annotators import Annotator
from sdams_spark.corpus.counts import deltas
from sdams_spark.corpus.counts.tops import aggregates, write_top
from sdams_spark.corpus.members import Census, language_or_main, main_of_domain
from sdams_spark.corpus.warehouse import LAYOUTS, Warehouse
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.domain_text import encode_domains
from sdams_spark.learn.similarity import sentiment_similarity, term_similarity
from sdams_spark.settings.job import Settings
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.manifest import MEMBERS, PAIRS, RELATIONS, WORD_COUNTS, Corpus, Drift, Matrix
from sdams_spark.store.store import Store

_SIGNED = ["domain", "key", "language", "sign"]


class CountUpdate:
    """Finds the reviews to count in or out. Its two methods can then run side by side.

    A domain carries its counts forward, and counts only the reviews that came or went. It counts
    all again if other tokens or annotators made its counts, or if a review changed its language.
    """

    def __init__(
        self,
        warehouse: Warehouse,
        work: str,
        settings: Settings,
        corpus: Corpus,
        base: Corpus | None,
        changes: DataFrame,
        census: Census,
    ) -> None:
        self._warehouse, self._work, self._settings = warehouse, work, settings
        self._corpus, self._base, before = corpus, base, base.domains if base else {}
        self._carried, stale = [], []
        self._sizes = Counter[tuple[str, str]]()  # Of `_reviews`, by domain and language.
        for name, new in corpus.domains.items():
            old = before.get(name)
            is_same = old and (old.tokens, old.annotations) == (new.tokens, new.annotations)
            if is_same and name not in census.reassigned:
                self._carried.append(name)
                self._sizes.update({key: n for key, n in census.changed.items() if key[0] == name})
            else:
                stale += [name] if old else []
                self._sizes.update({(name, code): n.reviews for code, n in new.languages.items()})
        self._is_append = settings.append and not stale

        sign, domain = F.col("sign"), F.col("domain")
        self._reviews = changes.where(sign == 1).select(*_SIGNED, "text")
        if size := self._sizes.total() - census.added:
            went = changes.where((sign == -1) & domain.isin(self._carried)).select(_SIGNED)
            stayed = changes.where(sign == 0)
            if settings.append:
                stayed = warehouse.of_corpus(base, MEMBERS)
            stayed = _counted_in(stayed.where(domain.isin(stale)))
            self._reviews = self._reviews.union(_texts(warehouse, went.union(stayed), size, work))

    def count_words(self) -> None:
        words = _word_counts(self._reviews, self._corpus) if self._sizes.total() else None
        self._write(WORD_COUNTS, words)

    def annotate(self, annotators: Sequence[Annotator]) -> None:
        """Run the annotators on what they have not seen, and count the relations into pairs."""
        pairs, chunk = None, self._settings.limits.chunk_reviews
        for annotator in annotators:
            domains = [
                n for n, d in self._corpus.domains.items() if annotator.name in d.annotations
            ]
            languages = list(annotator.languages)
            if not (size := sum(self._sizes[name, code] for name in domains for code in languages)):
                continue
            is_readable = language_or_main(self._corpus.main_languages).isin(languages)
            reviews = self._reviews.where(F.col("domain").isin(domains) & is_readable)
            annotated = annotate(self._warehouse, annotator, reviews, size, chunk)
            if annotator.name == RELATIONS:
                self._corpus.refresh.parsed = annotated.new
                pairs = deltas.pair_counts(annotated.attach(reviews.drop("text")))
        self._write(PAIRS, pairs)

    def _write(self, table: str, change: DataFrame | None) -> None:
        """The whole table, or for an append the gains of words and the new totals of pairs."""
        warehouse, corpus = self._warehouse, self._corpus
        has_counts = table == WORD_COUNTS or any(corpus.domains[n].has_graph for n in self._carried)
        before = self._base.layers[table] if self._base and self._carried and has_counts else {}
        is_append, limits = self._is_append, self._settings.limits
        below = before if is_append else {}
        if not is_append and before:
            carried = warehouse.of_layers(table, before).where(F.col("domain").isin(self._carried))
            change = carried if change is None else deltas.summed(carried.union(change), table)
        elif below and change is not None and LAYOUTS[table].combine == "max":
            change = warehouse.write(change, f"{self._work}/{table}")
            touched = warehouse.of_layers(table, below, among=change.select(LAYOUTS[table].keys))
            change = deltas.summed(touched.union(change), table)
        corpus.layers[table] = (
            below if change is None else warehouse.add_layer(change, corpus.id, table, below)
        )
        write_top(warehouse, corpus, table, limits, self._base if is_append else None)


def with_current_word_counts(
    warehouse: Warehouse, attempt: Attempt, corpus: Corpus, settings: Settings
) -> Corpus:
    """The corpus, with its words counted again if an older feature spec counted them."""
    if all(each.tokens == deltas.tokens_of(each.language) for each in corpus.domains.values()):
        return corpus
    new = corpus.model_copy(update={"id": attempt.id}, deep=True)
    for domain in new.domains.values():
        domain.tokens = deltas.tokens_of(domain.language)
    members = _counted_in(warehouse.of_corpus(corpus, MEMBERS))
    size = sum(domain.reviews for domain in corpus.domains.values())
    with spark_step("Counting the stored reviews' words again, as this release splits them"):
        words = _word_counts(_texts(warehouse, members, size, attempt.work), corpus)
        new.layers[WORD_COUNTS] = warehouse.add_layer(words, new.id, WORD_COUNTS, {})
        write_top(warehouse, new, WORD_COUNTS, settings.limits, None)
    add_comparisons(warehouse.store, new, None)
    return new


def _counted_in(members: DataFrame) -> DataFrame:
    return members.withColumn("sign", F.lit(1).cast("long")).select(_SIGNED)


def _texts(warehouse: Warehouse, members: DataFrame, size: int, work: str) -> DataFrame:
    """These `size` members with their stored `text`. It raises if any text is lost."""
    found = warehouse.write(pools.with_texts(warehouse, members, size), f"{work}/looked_up")
    if found.count() != size:
        raise pools.lost_texts(warehouse)
    return found


def _word_counts(reviews: DataFrame, corpus: Corpus) -> DataFrame:
    """Of the reviews that are in their domain's main language."""
    main = corpus.main_languages
    return deltas.word_counts(reviews.where(language_or_main(main) == main_of_domain(main)), main)


def add_comparisons(store: Store, corpus: Corpus, before: Corpus | None) -> None:
    """Fill in how alike the domains are, and how far each has drifted since the corpus before."""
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
