"""`suggest`: active learning. It picks reviews that the model is unsure of, with varied wording."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark.sql import functions as F
from scipy import sparse
from scipy.special import logit

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.pools import stored_reviews
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.model.linear import Vector
from sdams_spark.privacy.masking import mask
from sdams_spark.reviews.rows import is_undecodable
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.store.manifest import Corpus
from sdams_spark.text.terms.vocabulary import Documents

_MAX_CHARS = 8000
_WORDS = r"\p{L}.*\p{L}|[^\x00-\x7f]"
"""A spreadsheet would rewrite any other text as a number or a date."""

_CANDIDATES_EACH, _LEAN = 5, 0.5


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


def doubt_centre(positive_share: float | None) -> float:
    """The log-odds to sample near: zero, moved towards the rarer class so that it gets labels."""
    return -_LEAN * float(logit(np.clip(positive_share or 0.5, 0.05, 0.95)))


def choose(documents: Documents, distances: Vector, count: int) -> NDArray[np.intp]:
    """Rows, best first, from among those whose log-odds are nearest to `doubt_centre`.

    The choice is greedy: each has the most common terms, for its length, that earlier ones lack.
    """
    candidates = np.argsort(distances, kind="stable")[: _CANDIDATES_EACH * count]
    held = sparse.csr_array(documents.terms[candidates] != 0, dtype=float)
    worth, merit = np.log(np.maximum(documents.uses, 1)), documents.lengths[candidates] ** -0.5
    chosen = []
    for _ in range(min(count, len(candidates))):
        gains = merit * (held @ worth + 1)
        chosen.append(row := int(gains.argmax()))
        worth[held.indices[held.indptr[row] : held.indptr[row + 1]]] /= 2
        merit[row] = 0
    return candidates[chosen]
