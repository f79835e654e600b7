"""From the domains' collected text to a lexicon for each target, by any method. No Spark."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from sdams_spark.learn import plus, sdams, source_only, ss_fe
from sdams_spark.learn.encoding import DomainText, encode_domains, encode_tagged, encode_words
from sdams_spark.learn.model import Fit
from sdams_spark.learn.tuning import tune
from sdams_spark.lexicon import Lexicon
from sdams_spark.settings.job import Settings

Tagger = Callable[[pa.Array], pa.ListArray]
"""Gives each text's words with their tag groups."""
_OVER_PHRASES = {"sdams-plus": plus.fit, "sdams": sdams.fit, "source-only": source_only.fit}


@dataclass(frozen=True)
class Trained:
    fit: Fit
    lexicons: dict[str, Lexicon]
    global_lexicon: Lexicon


def train_lexicons(
    texts: Sequence[DomainText], targets: Sequence[str], settings: Settings, tag: Tagger
) -> Trained:
    texts = [text for text in texts if text.name in targets or len(text.labels)]
    if settings.method in _OVER_PHRASES:
        return _over_phrases(texts, targets, settings)
    if settings.method == "pca-ss":
        words, domains = encode_words(texts, settings.limits.max_terms)
        fit = ss_fe.fit_pca_ss(domains, targets, settings.ss_fe, settings.seed)
        shared = Lexicon(words.terms, fit.global_model, "words")
        return _trained(fit, shared, shared)
    return _over_tagged_words(texts, targets, settings, tag)


def _over_phrases(
    texts: Sequence[DomainText], targets: Sequence[str], settings: Settings
) -> Trained:
    vocabulary, domains = encode_domains(texts, max_terms=settings.limits.max_terms)
    chosen, notes = settings.sdams, []
    if settings.method == "sdams" and chosen.tune:
        chosen, note = tune(domains, chosen, settings.seed)
        notes.append(note)
    if len(vocabulary) >= settings.limits.max_terms:
        notes.append(f"The vocabulary is capped near {len(vocabulary):,} terms (limits.max_terms).")
    fit = _OVER_PHRASES[settings.method](domains, targets, chosen, settings.seed)
    shared = Lexicon(vocabulary.terms, fit.global_model)
    return _trained(replace(fit, notes=(*fit.notes, *notes)), shared, shared)


def _over_tagged_words(
    texts: Sequence[DomainText], targets: Sequence[str], settings: Settings, tag: Tagger
) -> Trained:
    ss_fe.require_target_labels({text.name: text.labels for text in texts}, targets)
    words, domains = encode_words(texts, settings.limits.max_terms)
    term_lists = {text.name: tag(text.labeled) for text in texts}
    vocabulary, tagged = encode_tagged(term_lists, settings.limits.max_terms)
    selection = settings.ss_fe if settings.method == "ss-fe" else None
    fit = ss_fe.fit_ensembles(domains, tagged, targets, selection, settings.seed)
    shared = Lexicon(words.terms, fit.global_model, "words")
    return _trained(
        fit, Lexicon(vocabulary.terms, shared.model, "tagged", settings.parse.model), shared
    )


def _trained(fit: Fit, template: Lexicon, shared: Lexicon) -> Trained:
    lexicons = {name: replace(template, model=own.model) for name, own in fit.domains.items()}
    lexicons = {name: lexicon.without_zeros() for name, lexicon in lexicons.items()}
    return Trained(fit, lexicons, shared.without_zeros())
