"""Takes from models what they learnt from reviews which are gone. Such a term can be a name."""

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
from sdams_spark.themes.model import ThemeList
from sdams_spark.themes.tokens import theme_spec


def without_orphans(
    models: Collection[StoredModel], texts: DataFrame
) -> tuple[dict[StoredModel, StoredModel], int]:
    """The models that hold anything that no `text` has, without it; and how much they lost."""
    cut, lost = {}, 0
    for model, orphans in _orphaned_terms(models, texts).items():
        new, count = model.without(orphans) if orphans.any() else model, int(orphans.sum())
        if themes := model.open_themes():
            kept = themes.without(_unsaid(themes, texts))
            gone = len((themes.terms | themes.quoted) - (kept.terms | kept.quoted))
            # Release 0.3 also stored phrases that are no longer read, and so cannot be checked.
            if gone := gone or int(b'"own_names"' in (model.themes or b"")):
                new, count = new.with_themes(kept), count + gone
        if count:
            cut[model], lost = new, lost + count
    return cut, lost


def _unsaid(themes: ThemeList, texts: DataFrame) -> set[str]:
    """The terms and the phrases of the themes that are in no text."""
    spec, terms = theme_spec(themes.version, themes.language), themes.terms
    phrases = sorted(themes.quoted)

    def find(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        missing = phrases
        for batch in stream:
            spaced = pc.replace_substring_regex(pc.utf8_lower(batch["text"]), r"\s+", " ")
            missing = [
                p for p in missing if not pc.any(pc.match_substring(spaced, p.lower())).as_py()
            ]
        yield pa.record_batch([pa.array(set(phrases) - set(missing), pa.string())], ["phrase"])

    said = texts.select("text").mapInArrow(find, "phrase string").distinct().toArrow()["phrase"]
    found = _found_in(texts, spec, [pa.array(terms, pa.string())])
    return (terms | set(phrases)) - {*found.to_pylist(), *said.to_pylist()}


def _orphaned_terms(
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
