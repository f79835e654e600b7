"""What is watched in each review: its label, the themes that it criticises, and its phrases."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.reading.mentions import Read
from sdams_spark.serving.run_models import RunModels
from sdams_spark.text.copies import MIN_COPY_BYTES, wordings
from sdams_spark.text.languages import load_language
from sdams_spark.text.terms.composition import NEGATES
from sdams_spark.text.terms.scanner import shared_scanner
from sdams_spark.text.terms.specs import PHRASES, FeatureSpec, feature_spec
from sdams_spark.text.terms.term import Terms
from sdams_spark.themes.tokens import theme_spec

PHRASE_BYTES = 2000
"""Phrases and quotes come from so much of a review, which bounds the driver's memory."""
_KEPT_CHARS = PHRASE_BYTES + 400
"""More than any quote reaches, so that no personal detail in one is cut before it is masked."""
_PRIME = 1_000_000_007
"""A phrase's id is its stems' bytes, as a number, modulo this. So every executor gives the same."""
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


def read_features(models: RunModels, domain: str, read: Read) -> pa.Table:
    """Phrases are taken from every clause, since the model cannot know a new problem's words."""
    # The clause's own words must praise too, or a fault in a happy review would count as praise.
    is_praise = (read.clauses["side"].to_numpy() > 0) & (read.clauses["own"].to_numpy() > _PRAISE)
    entries = [np.empty(0, np.int64)]  # In bits: a row, a phrase, and whether it is praise.
    for clauses, ids, *_ in phrases_in(read, models, domain):
        rows = read.clauses["row"].to_numpy()[clauses]
        entries.append(rows << 31 | ids << 1 | is_praise[clauses])
    found = np.sort(np.concatenate(entries))
    found = found[np.diff(found >> 1, prepend=-1) > 0]  # Praise only if all its uses are praise.
    ends = np.searchsorted(found >> 31, np.arange(len(read.texts) + 1))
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


def phrases_in(
    read: Read, models: RunModels, domain: str
) -> Iterator[tuple[NDArray, NDArray, Terms, NDArray]]:
    """For each language, every use of a word or a pair: its clause, id and place in the `Terms`.

    "Crashes" and "crashed" have one id, as do "login" and "logged in". A grammatical word is no
    phrase, and starts one only if it negates: "not loading".
    """
    rows, is_early = read.clauses["row"].to_numpy(), read.clauses["start"].to_numpy() < PHRASE_BYTES
    for language in models.languages(domain):
        is_in = np.asarray(pc.equal(read.languages, language).fill_null(False))
        if not len(clauses := np.flatnonzero(is_in[rows] & is_early)):
            continue
        spec = models.lexicon(domain, language).spec
        scanner = shared_scanner(theme_spec(spec.version, spec.language))
        texts = pc.utf8_slice_codeunits(read.clauses["text"].take(clauses), 0, PHRASE_BYTES)
        parts = [(keys, np.diff(ends)) for _, keys, ends, _ in scanner.rows(texts.combine_chunks())]
        keys, sizes = map(np.concatenate, zip(*parts, strict=True))
        places, distinct = pd.factorize(keys)
        ids, is_phrase = _phrase_ids(terms := scanner.spelled(distinct), spec)
        kept = is_phrase[places]
        yield np.repeat(clauses, sizes)[kept], ids[places[kept]], terms, places[kept]


def _phrase_ids(terms: Terms, spec: FeatureSpec) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """For each term: its id, and whether it counts as a phrase."""
    tokens, ends = terms.tokens.values.dictionary_encode(), terms.tokens.offsets.to_numpy()
    words, name = tokens.dictionary.to_pylist(), load_language(spec.language).name.lower()
    stems = Stemmer.Stemmer(name).stemWords(words) if name in Stemmer.algorithms() else words
    roles = feature_spec(PHRASES, spec.version, spec.language).grammar.roles
    by_word = [
        (
            int.from_bytes(stem.encode()) % _PRIME,
            pow(256, len(stem.encode()), _PRIME),  # Shifts an earlier word's id past this one.
            word not in roles and any(map(str.isalnum, word)),
            bool(roles.get(word, 0) & NEGATES),
        )
        for word, stem in zip(words, stems, strict=True)
    ]
    by_token = np.array(by_word, np.int64).reshape(-1, 4)[tokens.indices.to_numpy()]
    first, _, is_content, negates = by_token[ends[:-1]].T
    last, shift, ends_in_content, _ = by_token[ends[1:] - 1].T
    ids = np.where(terms.is_word, first, first * shift + last) % _PRIME
    return ids, (is_content | negates & ends_in_content).astype(bool)


def _criticised(read: Read) -> pa.ListArray:
    said = read.mentions.filter(pc.field("side") < 0).select(["row", "theme"]).drop_null()
    said = said.group_by(["row", "theme"], use_threads=False).aggregate([]).sort_by("row")
    ends = np.searchsorted(said["row"], np.arange(len(read.texts) + 1))
    return pa.ListArray.from_arrays(ends, said["theme"].combine_chunks())


@dataclass(frozen=True)
class Features:
    """What `read_features` gives, as a matrix."""

    matrix: sparse.csr_array
    """(reviews, features), 1 or 0: it is negative, then each theme, then each phrase."""
    praised: sparse.csr_array
    """The same, for the phrases that stand in praise."""
    themes: list[str]
    phrases: NDArray[np.int32]

    @classmethod
    def of(cls, reviews: pa.Table) -> "Features":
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
