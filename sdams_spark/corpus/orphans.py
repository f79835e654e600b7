"""Finds the terms that a model learnt from reviews which are gone. Such a term can be a name."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark.sql import DataFrame

from sdams_spark.store.weights import StoredModel
from sdams_spark.text.batching import batches
from sdams_spark.text.terms.seeds import seed_terms
from sdams_spark.text.terms.specs import TAGGED, WORDS, FeatureSpec, feature_spec
from sdams_spark.text.terms.term import Kind, Terms
from sdams_spark.text.terms.vocabulary import Vocabulary


def orphaned_terms(
    models: Collection[StoredModel], texts: DataFrame
) -> dict[StoredModel, NDArray[np.bool_]]:
    """For each model's terms, whether it is in no `text`, and is neither a seed nor the user's."""
    by_spec = defaultdict(list)
    for model in models:
        lexicon = model.open()
        spec = lexicon.spec
        plain = feature_spec(WORDS, spec.version, spec.language) if spec.name == TAGGED else spec
        by_spec[plain].append((model, lexicon))

    orphans = {}
    for spec, opened in by_spec.items():
        found = _found_in(texts, spec, [lexicon.terms.spellings for _, lexicon in opened])
        for model, lexicon in opened:
            given = Terms.of([*seed_terms(spec), *lexicon.user_terms]).spellings
            known = pa.concat_arrays([found, given])
            orphans[model] = ~np.asarray(pc.is_in(lexicon.terms.spellings, known))
    return orphans


def _found_in(texts: DataFrame, spec: FeatureSpec, spellings: list[pa.Array]) -> pa.Array:
    """Those that occur, plain or negated."""
    kinds = (Kind.plain, Kind.negated)
    terms = Terms.union(Terms.all_of_kind(each, kind) for each in spellings for kind in kinds)
    vocabulary = Vocabulary(spec, terms)

    def find(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        uses = np.zeros(len(vocabulary))
        for batch in stream:
            for part in batches(batch["text"]):
                uses += vocabulary.encode(part).uses
        yield pa.record_batch([vocabulary.terms[uses > 0].spellings], ["spelling"])

    found = texts.select("text").mapInArrow(find, "spelling string").distinct()
    return found.toArrow()["spelling"].combine_chunks().cast(pa.string())
