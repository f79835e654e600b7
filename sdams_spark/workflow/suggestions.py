"""`suggest`: the stored reviews whose labels would help a domain's model most."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.pools import stored_reviews
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.suggestions import choose, doubt_centre
from sdams_spark.privacy.masking import mask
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
    """text, and an empty label. They are chosen from a sample of `limits.max_unlabeled`.

    Each language that has a model gets its share of them. Reviews with personal details come
    last, since a masked text that is given back with its label is stored as another review.
    """
    reviews, text, count = stored_reviews(warehouse, corpus, domain), F.col("text"), settings.count
    assert count is not None
    unlabeled = reviews.where(~(F.col("positive") | F.col("negative") | F.col("neutral")))
    readable = unlabeled.where(
        (F.length(text) <= _MAX_CHARS) & text.rlike(_WORDS) & ~is_undecodable(text)
    )
    shuffled = readable.orderBy(F.xxhash64("key", F.lit(settings.seed)), "key")
    sample = shuffled.limit(max(settings.limits.max_unlabeled, count)).select(text).toArrow()
    texts = sample["text"].combine_chunks()
    if not settings.show_personal_data:
        masked = mask(texts, next(iter(models.languages(domain))))
        is_plain = np.asarray(pc.equal(masked, texts))
        texts = masked.take(np.argsort(~is_plain, kind="stable")[: max(is_plain.sum(), count)])
    groups = {code: rows for code, rows in models.by_language(domain, texts) if code}
    if not groups:
        raise InputError(f"The domain {domain!r} has no unlabeled review to suggest.")
    ends = np.cumsum([0, *map(len, groups.values())])
    quotas, chosen = np.diff(ends * min(count, ends[-1]) // ends[-1]), []
    for (language, rows), quota in zip(groups.items(), quotas.tolist(), strict=True):
        lexicon, record = models.lexicon(domain, language), models.stored(domain, language).record
        documents, model = lexicon.encode(texts.take(rows)), lexicon.model
        log_odds = model.slope * model.scores(documents)
        distances = np.abs(log_odds - doubt_centre(record.positive_share))
        chosen += list(rows[choose(documents, distances, quota)]) if quota else []
    return pa.table({"text": texts.take(chosen), "label": pa.nulls(len(chosen), pa.string())})
