"""Removes the terms that models learnt only from erased reviews, since one can be a name."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark.sql import DataFrame

from sdams_spark.store.weights import StoredModel
from sdams_spark.text.batching import batches
from sdams_spark.text.boilerplate import without_boilerplate
from sdams_spark.text.terms.seeds import seed_terms
from sdams_spark.text.terms.specs import TAGGED, WORDS, FeatureSpec, feature_spec
from sdams_spark.text.terms.term import Kind, Terms
from sdams_spark.text.terms.vocabulary import Vocabulary
from sdams_spark.themes.model import ThemeList
from sdams_spark.themes.tokens import theme_spec


def without_orphans(
    models: Collection[StoredModel], last_removal: str, texts: DataFrame
) -> tuple[dict[StoredModel, StoredModel], int]:
    """Each model without the terms and phrases that no `text` has; and how many they all lost.

    One that was trained since the last removal is checked too, as themes keep their earlier words.
    """
    older = _orphaned_terms([m for m in models if m.record.trained_in < last_removal], texts)
    cut, lost = {}, 0
    for model in models:
        new, count = model, 0
        if model in older:
            if count := int(older[model].sum()):
                new = model.without(older[model])
            if unsaid := _unmatched(model.record.boilerplate, _holds_sentence, texts):
                said = [each for each in model.record.boilerplate if each not in unsaid]
                new = replace(new, record=new.record.model_copy(update={"boilerplate": said}))
                count += len(unsaid)
        if themes := model.open_themes():
            kept = themes.without(_unsaid(themes, texts, model in older))
            gone = len((themes.terms | themes.quoted) - (kept.terms | kept.quoted))
            # Themes of format 3 also hold phrases that nothing reads, and so cannot be checked.
            if gone := gone or int(b'"own_names"' in (model.themes or b"")):
                new, count = new.with_themes(kept), count + gone
        cut[model], lost = new, lost + count
    return cut, lost


def _unsaid(themes: ThemeList, texts: DataFrame, is_older: bool) -> set[str]:
    """The terms, words and clauses of the themes that are in no text.

    Themes are learned from masked text, whose pairs of words need not be in any review. So those
    of a newer model are judged by their single words alone.
    """
    spec = theme_spec(themes.version, themes.language)
    parts = {term: term.split(" ") for term in themes.terms}
    for word in themes.found_words:
        parts[word] = [token for token in spec.tokens(word) if token[0].isalpha()]
    sought = set(themes.terms if is_older else ()).union(*parts.values())
    gone = sought - set(_found_in(texts, spec, [pa.array(sought, pa.string())]).to_pylist())
    gone |= {phrase for phrase, tokens in parts.items() if not gone.isdisjoint(tokens)}
    return gone | _unmatched(themes.quoted if is_older else (), _holds_phrase, texts)


def _unmatched(
    phrases: Collection[str], holds: Callable[[pa.Array, str], bool], texts: DataFrame
) -> set[str]:
    """Those that no batch of texts `holds`."""

    def find(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        missing = set(phrases)
        for batch in stream:
            missing = {phrase for phrase in missing if not holds(batch["text"], phrase)}
        yield pa.record_batch([pa.array(set(phrases) - missing, pa.string())], ["phrase"])

    if not phrases:
        return set()
    said = texts.select("text").mapInArrow(find, "phrase string").distinct().toArrow()["phrase"]
    return set(phrases) - set(said.to_pylist())


def _holds_phrase(texts: pa.Array, phrase: str) -> bool:
    pattern = r"\s+".join(rf"\Q{word}\E" for word in phrase.replace("\\", " ").split())
    return bool(pc.match_substring_regex(texts, pattern, ignore_case=True).true_count)


def _holds_sentence(texts: pa.Array, sentence: str) -> bool:
    return not without_boilerplate(texts, [sentence]).equals(texts)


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
