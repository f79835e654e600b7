"""What is watched in each review: its label, the themes that it criticises, and its phrases."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.alerts.phrases import Phrases, find_phrases
from sdams_spark.reading.mentions import Read, read_reviews
from sdams_spark.serving.run_models import RunModels
from sdams_spark.text.copies import MIN_COPY_BYTES, wordings

PHRASE_BYTES = 2000
"""Phrases and quotes come from so much of a review, which bounds the driver's memory."""
_KEPT_CHARS = PHRASE_BYTES + 400
"""More than any quote reaches, so that no personal detail in one is cut before it is masked."""
_PRAISE = 0.5
FEATURES = pa.schema(
    {
        "text": pa.string(),
        "wording": pa.int64(),
        "can_be_copy": pa.bool_(),
        "label": pa.int8(),
        "themes": pa.list_(pa.string()),
        "phrases": pa.list_(pa.int32()),
        "is_praise": pa.list_(pa.bool_()),
    }
)
"""`wording` is a hash that ignores case, punctuation and digits. `is_praise` is by phrase."""


def read_features(models: RunModels, domain: str, texts: pa.Array) -> pa.Table:
    """Phrases are taken from every clause, since the model cannot know a new problem's words."""
    read, entries = read_reviews(models, domain, texts), [np.empty(0, np.int64)]
    # By its own words too, or a new fault that is mentioned among compliments would pass for one.
    is_praise = (read.clauses["side"].to_numpy() > 0) & (read.clauses["own"].to_numpy() > _PRAISE)
    for clauses, phrases in phrases_in(read, models, domain):
        rows = read.clauses["row"].to_numpy()[clauses]
        entries.append(rows << 31 | phrases.ids.astype(np.int64) << 1 | is_praise[clauses])
    found = np.sort(np.concatenate(entries))
    found = found[np.diff(found >> 1, prepend=-1) > 0]  # Praise, only if it is so in every clause.
    ends = np.searchsorted(found >> 31, np.arange(len(texts) + 1))
    columns = [
        pc.utf8_slice_codeunits(read.texts, 0, _KEPT_CHARS),
        wordings(read.texts),
        pc.greater_equal(pc.binary_length(read.texts), MIN_COPY_BYTES),
        read.labels,
        _criticised(read),
        pa.ListArray.from_arrays(ends, (found >> 1 & 2**30 - 1).astype(np.int32)),
        pa.ListArray.from_arrays(ends, (found & 1).astype(bool)),
    ]
    return pa.table(columns, schema=FEATURES)


def phrases_in(read: Read, models: RunModels, domain: str) -> Iterator[tuple[NDArray, Phrases]]:
    """For each language, its phrases and the clause of each."""
    rows, is_early = read.clauses["row"].to_numpy(), read.clauses["start"].to_numpy() < PHRASE_BYTES
    for language in models.languages(domain):
        is_in = np.asarray(pc.equal(read.languages, language).fill_null(False))
        if len(clauses := np.flatnonzero(is_in[rows] & is_early)):
            texts = read.clauses["text"].take(clauses).combine_chunks()
            spec = models.lexicon(domain, language).spec
            phrases = find_phrases(pc.utf8_slice_codeunits(texts, 0, PHRASE_BYTES), spec)
            yield clauses[phrases.clauses], phrases


def _criticised(read: Read) -> pa.ListArray:
    said = read.mentions.filter(pc.field("side") < 0).select(["row", "theme"]).drop_null()
    said = said.group_by(["row", "theme"], use_threads=False).aggregate([]).sort_by("row")
    ends = np.searchsorted(said["row"], np.arange(len(read.texts) + 1))
    return pa.ListArray.from_arrays(ends, said["theme"].combine_chunks())


@dataclass(frozen=True)
class Features:
    """Those of some reviews, as a matrix."""

    matrix: sparse.csr_array
    """(reviews, features), 1 or 0: it is negative, then each theme, then each phrase."""
    praised: sparse.csr_array
    """The same, for the phrases that stand in praise."""
    themes: list[str]
    phrases: NDArray[np.int32]

    @classmethod
    def of(cls, reviews: pa.Table) -> "Features":
        """From the columns that `read_features` gives."""
        themes, names = _one_hot(reviews["themes"].combine_chunks())
        phrases, ids = _one_hot(reviews["phrases"].combine_chunks())
        is_negative = sparse.csr_array(np.asarray(reviews["label"])[:, None] < 0)
        matrix = sparse.hstack([is_negative, themes, phrases], "csr", np.float32)
        flags = np.asarray(pc.list_flatten(reviews["is_praise"]), np.float32)
        places = (phrases.indices + matrix.shape[1] - len(ids), phrases.indptr)
        praised = sparse.csr_array((flags, *places), matrix.shape)
        return cls(matrix, praised, names.to_pylist(), ids.to_numpy())

    @property
    def first_phrase(self) -> int:
        return 1 + len(self.themes)


def _one_hot(lists: pa.ListArray) -> tuple[sparse.csr_array, pa.Array]:
    """A column for each distinct value in the lists, and those values."""
    values, ends = lists.flatten().dictionary_encode(), lists.offsets.to_numpy()
    entries = (np.ones(len(values), np.float32), values.indices.to_numpy(), ends - ends[0])
    return sparse.csr_array(entries, (len(lists), len(values.dictionary))), values.dictionary
