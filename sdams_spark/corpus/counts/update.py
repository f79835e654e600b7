"""Brings a new corpus's annotations and counts up to date, from those of its base."""

from collections import Counter
from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.corpus import pools
from sdams_spark.corpus.annotations import annotate
from sdams_spark.corpus.annotators import Annotator
from sdams_spark.corpus.counts import deltas
from sdams_spark.corpus.counts.tops import write_top
from sdams_spark.corpus.members import (
    ByLanguage,
    Census,
    language_or_main,
    main_of_domain,
    reviews_by_language,
)
from sdams_spark.corpus.warehouse import LAYOUTS, Warehouse
from sdams_spark.settings.job import Settings
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.manifest import MEMBERS, PAIRS, RELATIONS, WORD_COUNTS, Corpus

_SIGNED = ["domain", "key", "language", "sign", "text"]


class CountUpdate:
    """First find the reviews to count in or out. The other steps can then run side by side.

    A domain carries its counts forward, unless other tokens or annotators made them, or some of
    its reviews have changed their language.
    """

    def __init__(
        self,
        warehouse: Warehouse,
        attempt: Attempt,
        corpus: Corpus,
        base: Corpus | None,
        settings: Settings,
    ) -> None:
        self._warehouse, self._work, self._settings = warehouse, attempt.work, settings
        self._corpus, self._base = corpus, base
        self._carried: list[str] = []
        self._stale: list[str] = []
        for name, old in base.domains.items() if base else ():
            if new := corpus.domains.get(name):
                is_same = (old.tokens, old.annotations) == (new.tokens, new.annotations)
                (self._carried if is_same else self._stale).append(name)
        self._reviews = warehouse.read(
            "domain string, key binary, language string, sign long, text string"
        )
        self._sizes = ByLanguage()

    def find_reviews(self, changes: DataFrame, census: Census) -> None:
        """The reviews that were added or removed, and all of a domain that is counted again."""
        self._stale += [name for name in self._carried if name in census.reassigned]
        self._carried = [name for name in self._carried if name not in census.reassigned]
        sign, domain = F.col("sign"), F.col("domain")
        self._reviews, self._sizes = changes.where(sign == 1).select(_SIGNED), census.came.copy()
        went = changes.where((sign == -1) & domain.isin(self._carried))
        if self._settings.append:
            stayed = self._warehouse.of_corpus(self._base, MEMBERS)
        else:
            stayed = changes.where(sign == 0)
        stayed = stayed.where(domain.isin(self._stale)).withColumn("sign", F.lit(1).cast("long"))
        stale = {name: census.domains[name] for name in self._stale}
        sizes = Counter({key: n for key, n in census.went.items() if key[0] in self._carried})
        sizes += reviews_by_language(stale) - census.came
        self.look_up(went.select(_SIGNED[:-1]).union(stayed.select(_SIGNED[:-1])), sizes)

    def look_up(self, members: DataFrame, sizes: ByLanguage) -> None:
        """Add members, with their `sign`, whose text is in the store."""
        if not sizes.total():
            return
        found = pools.with_texts(self._warehouse, members, sizes.total()).select(_SIGNED)
        found = self._warehouse.write(found, f"{self._work}/looked_up")
        if found.count() != sizes.total():
            raise pools.lost_texts(self._warehouse)
        self._reviews = self._reviews.union(found)
        self._sizes += sizes

    def count_words(self) -> None:
        mains = self._corpus.main_languages
        reviews = self._reviews.where(language_or_main(mains) == main_of_domain(mains))
        self._write(
            WORD_COUNTS, deltas.word_counts(reviews, mains) if self._sizes.total() else None
        )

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
        """An append writes the words that it added, and the pairs that it raised.

        Any other refresh writes the table.
        """
        warehouse, corpus = self._warehouse, self._corpus
        has_counts = table == WORD_COUNTS or any(corpus.domains[n].has_graph for n in self._carried)
        before = self._base.layers[table] if self._base and self._carried and has_counts else {}
        is_append = self._settings.append and not self._stale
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
        write_top(
            warehouse, corpus, table, self._settings.limits, self._base if is_append else None
        )
