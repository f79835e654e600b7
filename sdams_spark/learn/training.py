"""From the domains' collected text to a lexicon for each target, by any method. No Spark."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sdams_spark.learn import plus, sdams, source_only, ss_fe
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.encoding import DomainText, encode_domains, encode_tagged, encode_words
from sdams_spark.learn.lexicon import Lexicon
from sdams_spark.learn.model import DomainFit, Fit
from sdams_spark.learn.tuning import tune
from sdams_spark.settings.job import Settings
from sdams_spark.text.features import Documents

Tagger = Callable[[pa.Array], pa.ListArray]
"""Gives each text's words with their tag groups."""
_OVER_PHRASES = {"sdams-plus": plus.fit, "sdams": sdams.fit, "source-only": source_only.fit}
_TOP_TERMS = 15


class TrainedModel(NamedTuple):
    lexicon: Lexicon
    fit: DomainFit


@dataclass(frozen=True)
class Trained:
    models: dict[str, TrainedModel]
    global_model: TrainedModel
    fit: Fit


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
        return _trained(fit, shared, shared, domains)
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
        notes.append("The rarest terms are left out of the vocabulary (limits.max_terms).")
    fit = _OVER_PHRASES[settings.method](domains, targets, chosen, settings.seed)
    shared = Lexicon(vocabulary.terms, fit.global_model)
    return _trained(replace(fit, notes=(*fit.notes, *notes)), shared, shared, domains)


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
    template = Lexicon(vocabulary.terms, shared.model, "tagged", settings.parse.model)
    return _trained(fit, template, shared, domains, tagged.documents)


def _trained(
    fit: Fit,
    template: Lexicon,
    shared: Lexicon,
    domains: Sequence[Domain],
    tagged: Mapping[str, Documents] | None = None,
) -> Trained:
    texts = tagged or {domain.name: domain.text for domain in domains}
    models = {
        name: _described(replace(template, model=own.model), own, [texts[name]])
        for name, own in fit.domains.items()
    }
    labeled = [domain.labeled for domain in domains]
    return Trained(models, _described(shared, DomainFit(shared.model), labeled), fit)


def _described(lexicon: Lexicon, fit: DomainFit, texts: Sequence[Documents]) -> TrainedModel:
    """By weight alone, the top terms would be rare ones, and those of other domains."""
    uses = np.sum([text.terms.sum(axis=0, dtype=float) for text in texts], axis=0)
    top_terms = lexicon.top_terms(_TOP_TERMS, lexicon.model.weights * np.log1p(uses))
    return TrainedModel(lexicon.without_zeros(), replace(fit, top_terms=top_terms))
