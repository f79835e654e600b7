"""Campaigns: many near copies of one text, which would pass for many people's opinions."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.text.copies import campaigns
from sdams_spark.text.terms.scanner import Scanner
from sdams_spark.text.terms.specs import FeatureSpec

_COMPARED_CHARS, _HASHED_TERMS, _MOST_TOLD = 500, 1_000_003, 5
_LEAST_SHARES = {"group": 0.02, "period": 0.1}
"""A campaign is at least so much of one group or of one period. Stock phrases are spread thin."""
_MOSTLY = 0.8


class Campaign(NamedTuple):
    rows: NDArray
    """Its reviews in the sample."""
    reviews: int
    is_exact: bool
    """Whether the sample has all of them. If not, `reviews` is an estimate."""
    group: int | None
    """The one that most of them are in."""


def find_campaigns(sample: pa.Table, spec: FeatureSpec) -> list[Campaign]:
    """The largest first."""
    reviews = sample.select(["group", "period"]).to_pandas()
    starts = pc.utf8_slice_codeunits(sample["text"].combine_chunks(), 0, _COMPARED_CHARS)
    terms = [
        sparse.csr_array((data, keys % _HASHED_TERMS, ends), (len(ends) - 1, _HASHED_TERMS))
        for data, keys, ends, _ in Scanner(spec).rows(starts)
    ]
    reviews["family"] = campaigns(sparse.vstack(terms, format="csr"))
    reviews["weight"] = pc.divide(1, sample["chance"]).to_numpy()
    sizes = {key: reviews.groupby(key)["weight"].sum() for key in _LEAST_SHARES}
    found = []
    for _, own in reviews[reviews["family"] >= 0].groupby("family"):
        parts = {key: own.groupby(key)["weight"].sum() for key in _LEAST_SHARES}
        if any((parts[key] / sizes[key]).max() >= least for key, least in _LEAST_SHARES.items()):
            size, groups = own["weight"].sum(), parts["group"]
            group = int(groups.idxmax()) if groups.max() >= _MOSTLY * size else None
            found.append(Campaign(own.index.to_numpy(), round(size), size == len(own), group))
    return sorted(found, key=lambda each: -each.reviews)[:_MOST_TOLD]
