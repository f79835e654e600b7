"""The distinct reviews that training reads: a store's, or those of inputs that are not stored."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.corpus import members, pools
from sdams_spark.corpus.counts import deltas, tops
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.rows import all_rows
from sdams_spark.settings.sections import Limits
from sdams_spark.store.manifest import PAIRS, WORD_COUNTS, Corpus

_COLLECTED_BYTES = 10_000_000


class Reviews(Protocol):
    @property
    def corpus(self) -> Corpus: ...

    @property
    def members(self) -> DataFrame:
        """domain, key, positive, negative, and language: the main one where it is in doubt."""

    def with_texts(self, wanted: DataFrame, at_most: int | None = None) -> DataFrame:
        """Some of the members, with their `text`."""

    def aggregates(self) -> list[DomainText]:
        """Every domain with its graph and word counts, but no reviews."""


@dataclass(frozen=True)
class StoredReviews:
    warehouse: Warehouse
    corpus: Corpus

    @property
    def members(self) -> DataFrame:
        return pools.stored_members(self.warehouse, self.corpus)

    def with_texts(self, wanted: DataFrame, at_most: int | None = None) -> DataFrame:
        return pools.with_texts(self.warehouse, wanted, at_most)

    def aggregates(self) -> list[DomainText]:
        return tops.aggregates(self.warehouse.store, self.corpus)


class InputReviews(AbstractContextManager):
    """What `refresh --no-graph` would store of unlabeled inputs, by the same steps.

    They are read several times, so a small input is held by the driver and a large one on disk.
    """

    def __init__(self, readings: Sequence[Reading], text_bytes: int, limits: Limits) -> None:
        unlabeled = {"label": F.lit(None).cast("int"), "label_class": F.lit(None).cast("string")}
        rows = all_rows(readings).withColumns(unlabeled)
        nothing = rows.select(*members.IDENTITY).where("false")
        distinct = members.compare(rows, nothing, append=False)
        self._is_cached, self._limits = text_bytes > _COLLECTED_BYTES, limits
        if self._is_cached:
            self._rows = distinct.persist(StorageLevel.DISK_ONLY)
        else:
            self._rows = rows.sparkSession.createDataFrame(distinct.toArrow())
        domains = members.take_census(self._rows, None, False, limits.max_domains).domains
        self.corpus = Corpus.model_construct(id="", domains=domains)  # type: ignore[call-arg]
        language = members.language_or_main(self.corpus.main_languages)
        self.members = self._rows.withColumn("language", language)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_cached:
            self._rows.unpersist()

    def with_texts(self, wanted: DataFrame, at_most: int | None = None) -> DataFrame:
        return wanted

    def aggregates(self) -> list[DomainText]:
        mains, nothing = self.corpus.main_languages, pa.array([], pa.string())
        own = self.members.where(F.col("language") == members.main_of_domain(mains))
        counts = deltas.word_counts(own, mains)
        words = tops.commonest(counts, WORD_COUNTS, self._limits.max_words).toArrow()
        return [
            DomainText(
                name,
                nothing,
                np.empty(0),
                nothing,
                tops.of_domain(tops.empty(PAIRS), name),
                tops.of_domain(words, name).sort_by("term"),
                domain.reviews,
                domain.language,
            )
            for name, domain in self.corpus.domains.items()
        ]
