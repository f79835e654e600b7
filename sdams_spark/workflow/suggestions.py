"""`suggest`: the stored reviews whose labels would help a domain's model most."""

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.pools import stored_reviews
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.suggestions import choose, doubt_centre
from sdams_spark.reviews.rows import is_undecodable
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.store.manifest import Corpus

_MAX_CHARS = 8000
_WORDS = r"\p{L}.*\p{L}|[^\x00-\x7f]"
"""A spreadsheet would rewrite any other text as a number or a date."""


def suggest_reviews(
    warehouse: Warehouse, corpus: Corpus, models: RunModels, domain: str, settings: Settings
) -> pa.Table:
    """text, and an empty label. They are chosen from a sample of `limits.max_unlabeled`."""
    reviews, text, count = stored_reviews(warehouse, corpus, domain), F.col("text"), settings.count
    assert count is not None
    lexicon, share = models.lexicon(domain), models.stored(domain).record.positive_share
    unlabeled = reviews.where(~(F.col("positive") | F.col("negative") | F.col("neutral")))
    readable = unlabeled.where(
        (F.length(text) <= _MAX_CHARS) & text.rlike(_WORDS) & ~is_undecodable(text)
    )
    shuffled = readable.orderBy(F.xxhash64("key", F.lit(settings.seed)), "key")
    sample = shuffled.limit(max(settings.limits.max_unlabeled, count)).select(text).toArrow()
    if not len(sample):
        raise InputError(f"The domain {domain!r} has no unlabeled review to suggest.")
    documents, model = lexicon.encode(sample["text"].combine_chunks()), lexicon.model
    distances = np.abs(model.slope * model.scores(documents) - doubt_centre(share))
    chosen = sample.take(choose(documents, distances, count))
    return chosen.append_column("label", pa.nulls(len(chosen), pa.string()))
