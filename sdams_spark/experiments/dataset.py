"""A benchmark's parsed reviews on the driver, and the ways in which experiments split them."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sdams_spark.learn.domain_text import DomainText
from sdams_spark.model.linear import Vector
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.vocabulary import count_words

TRAIN, TEST, UNLABELED = "train", "test", "unlabeled"


@dataclass(frozen=True)
class Dataset:
    """No unlabeled review is a copy of a labeled one, and no `train` review of a `test` one."""

    reviews: pa.Table
    """domain, split, text, label, relations, and a fingerprint that near copies share."""
    pairs: pa.Table
    words: pa.Table
    """These two cover all of the unlabeled reviews, of which `reviews` has a bounded sample."""

    @classmethod
    def read(cls, folder: Path) -> "Dataset":
        return cls(*(pq.read_table(folder / f"{each.name}.parquet") for each in fields(cls)))

    @cached_property
    def names(self) -> list[str]:
        """The domains that have labels."""
        return sorted(set(self.reviews.filter(pc.field("split") == TRAIN)["domain"].to_pylist()))

    def rows(self, name: str, split: str) -> pa.Table:
        return self.reviews.filter((pc.field("domain") == name) & (pc.field("split") == split))

    def test(self, name: str) -> pa.Table:
        """The test split, or else all labeled reviews; if there is no pool, half of them."""
        if pc.any(pc.equal(self.reviews["split"], TEST)).as_py():
            return self.rows(name, TEST)
        labeled = self.rows(name, TRAIN)
        return labeled if len(self.rows(name, UNLABELED)) else labeled[: len(labeled) // 2]

    def target(self, name: str) -> DomainText:
        """The domain's text without its test reviews, and with no label."""
        spare = without(self.rows(name, TRAIN), self.test(name))
        return self._with_pool(as_domain(name, spare[:0], spare))

    def source(self, name: str, test: pa.Table) -> DomainText:
        """The domain with its labels, but with no copy of a review in `test`."""
        labeled = without(self.rows(name, TRAIN), test)
        return self._with_pool(as_domain(name, labeled, labeled[:0]))

    def _with_pool(self, domain: DomainText) -> DomainText:
        pairs, words = (
            table.filter(pc.field("domain") == domain.name).drop_columns("domain")
            for table in (self.pairs, self.words)
        )
        pool = self.rows(domain.name, UNLABELED)
        return replace(
            domain,
            unlabeled=pa.concat_arrays([texts_of(pool), domain.unlabeled]),
            pairs=_summed(["term_a", "term_b"], domain.pairs, pairs),
            words=_summed(["term"], domain.words, words),
            reviews=domain.reviews + len(pool),
        )


def as_domain(name: str, labeled: pa.Table, unlabeled: pa.Table) -> DomainText:
    """A domain made of these reviews alone."""
    both = pa.concat_tables([labeled, unlabeled])
    a, b, coherent = both["relations"].combine_chunks().flatten().flatten()
    ones = coherent.cast(pa.int64())
    pairs = pa.table({"term_a": a, "term_b": b, "coherent": ones, "opposite": pc.subtract(1, ones)})
    pairs = _summed(["term_a", "term_b"], pairs)
    words = pa.table(list(count_words(current_spec(), texts_of(both))), ["term", "count"])
    return DomainText(
        name, texts_of(labeled), labels_of(labeled), texts_of(unlabeled), pairs, words, len(both)
    )


def texts_of(rows: pa.Table) -> pa.Array:
    return rows["text"].combine_chunks()


def labels_of(rows: pa.Table) -> Vector:
    return np.where(rows["label"].to_numpy() == 1, 1.0, -1.0)


def without(rows: pa.Table, others: pa.Table) -> pa.Table:
    """The rows that are no near copy of one of the others."""
    return rows.filter(~pc.field("fingerprint").isin(others["fingerprint"].combine_chunks()))


def _summed(keys: list[str], *tables: pa.Table) -> pa.Table:
    table = pa.concat_tables(tables, promote_options="permissive")
    values = [name for name in table.column_names if name not in keys]
    totals = table.group_by(keys).aggregate([(name, "sum") for name in values])
    totals = totals.rename_columns({f"{name}_sum": name for name in values})
    return totals.select(table.column_names).sort_by([(key, "ascending") for key in keys])
