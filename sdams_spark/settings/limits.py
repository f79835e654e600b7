"""The `[limits]` table."""

from pydantic import Field

from sdams_spark.settings.base import Section


class Limits(Section):
    """What the driver's memory, and the work that a kill can lose, depend on."""

    chunk_reviews: int = Field(default=100_000, ge=1)
    max_domains: int = Field(default=100, ge=1)
    max_labeled: int = Field(default=20_000, ge=2)
    max_unlabeled: int = Field(default=25_000, ge=1)
    max_sampled: int = Field(default=300_000, ge=2)
    max_sampled_bytes: int = Field(default=200_000_000, ge=1, le=2_000_000_000)
    """At most what one Arrow array of strings holds."""
    whole_corpus: bool = True
    """Whether sdams-plus reads all of a domain's reviews, on Spark, and not only its sample."""
    max_terms: int = Field(default=300_000, ge=1)
    max_words: int = Field(default=20_000, ge=1)
    max_edges: int = Field(default=100_000, ge=1)
