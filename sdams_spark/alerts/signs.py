"""What is watched in each review: its side, the themes that it criticises, and its phrases."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.alerts.phrases import Phrases, find_phrases
from sdams_spark.reading.mentions import Read, read_reviews
from sdams_spark.serving.run_models import RunModels

MAX_CHARS = 2000
"""Of a review. With the sample's size, it bounds the driver's memory."""
_PRAISE = 0.5
SIGNS = pa.schema(
    {
        "key": pa.int64(),
        "side": pa.int8(),
        "themes": pa.list_(pa.string()),
        "phrases": pa.list_(pa.int32()),
        "is_praise": pa.list_(pa.bool_()),
    }
)
"""Texts that differ only in case, marks and numbers share a `key`. `is_praise` is by phrase."""


def read_signs(models: RunModels, domain: str, texts: pa.Array) -> pa.Table:
    """Phrases are taken from every clause, since the model cannot know a new problem's words."""
    read = read_reviews(models, domain, texts)
    entries, keys = [np.empty(0, np.int64)], np.zeros(len(texts), np.int64)
    # By its own words too, or a new fault that is mentioned among compliments would pass for one.
    is_praise = (read.clauses["side"].to_numpy() > 0) & (read.clauses["own"].to_numpy() > _PRAISE)
    for clauses, phrases in phrases_in(read, models, domain):
        rows, ids = read.clauses["row"].to_numpy()[clauses], phrases.ids.astype(np.int64)
        entries.append(rows << 31 | ids << 1 | is_praise[clauses])
        np.add.at(keys, rows, ids**2 * ~phrases.has_digit)
    found = np.sort(np.concatenate(entries))
    found = found[np.diff(found >> 1, prepend=-1) > 0]  # Praise, only if it is so in every clause.
    ends = np.searchsorted(found >> 31, np.arange(len(texts) + 1))
    columns = [
        keys,
        read.labels,
        _criticised(read),
        pa.ListArray.from_arrays(ends, (found >> 1 & 2**30 - 1).astype(np.int32)),
        pa.ListArray.from_arrays(ends, (found & 1).astype(bool)),
    ]
    return pa.table(columns, schema=SIGNS)


def phrases_in(read: Read, models: RunModels, domain: str) -> Iterator[tuple[NDArray, Phrases]]:
    """For each language, its phrases and the clause of each."""
    for language in models.languages(domain):
        is_in = np.asarray(pc.equal(read.languages, language).fill_null(False))
        if len(clauses := np.flatnonzero(is_in[read.clauses["row"].to_numpy()])):
            spec = models.lexicon(domain, language).spec
            phrases = find_phrases(read.clauses["text"].take(clauses).combine_chunks(), spec)
            yield clauses[phrases.clauses], phrases


def _criticised(read: Read) -> pa.ListArray:
    said = read.mentions.filter(pc.field("side") < 0).select(["row", "theme"]).drop_null()
    said = said.group_by(["row", "theme"], use_threads=False).aggregate([]).sort_by("row")
    ends = np.searchsorted(said["row"], np.arange(len(read.texts) + 1))
    return pa.ListArray.from_arrays(ends, said["theme"].combine_chunks())
