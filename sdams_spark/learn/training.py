"""From the domains' collected text to a lexicon for each target, by any method. No Spark."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sdams_spark.common.errors import InputError
from sdams_spark.learn.admm import Convergence
from sdams_spark.learn.assessment import assessed
from sdams_spark.learn.constraints import Constraints
from sdams_spark.learn.domain_text import DomainText, encode_domains, encode_tagged
from sdams_spark.learn.method import DomainFit, Needs, Task, load_method
from sdams_spark.learn.metrics import has_both_classes
from sdams_spark.learn.pseudo_labels import PseudoLabeler, Tally
from sdams_spark.model.lexicon import Lexicon
from sdams_spark.model.linear import Vector
from sdams_spark.model.names import domain_of
from sdams_spark.settings.job import Settings
from sdams_spark.text.languages import load_language
from sdams_spark.text.layout.reading import SIGNS
from sdams_spark.text.terms.seeds import seed_terms
from sdams_spark.text.terms.specs import FeatureSpec, current_spec
from sdams_spark.text.terms.term import Kind, Term, Terms
from sdams_spark.text.terms.vocabulary import Documents, Vocabulary

Tagger = Callable[[pa.Array], pa.ListArray]
"""Gives each text's words with their tag groups."""
UserTerms = Mapping[str, Mapping[Term, int]]
"""For each domain, the sign that the user gave each term."""
_TOP_TERMS, _CANDIDATES = 15, 600
_NEGATED, _GENERAL = 0.5, 0.35
"""What a negated term and a seed count as top terms, since every domain has "great"."""
TopTerms = tuple[dict[str, int], ...]
"""The positive terms, then the negative, each with the number of reviews that use it."""


class TrainedModel(NamedTuple):
    lexicon: Lexicon
    fit: DomainFit
    top: TopTerms
    stand_in: str | None = None
    """The method that made it, if the chosen one could not."""


class Trained(NamedTuple):
    models: dict[str, TrainedModel]
    global_model: TrainedModel
    solves: tuple[Convergence, ...]
    notes: tuple[str, ...]


def train_lexicons(
    texts: Sequence[DomainText],
    targets: Sequence[str],
    settings: Settings,
    tag: Tagger | None = None,
    user_terms: UserTerms | None = None,
    tally_corpus: Callable[[str, Vocabulary, PseudoLabeler], Tally] | None = None,
) -> Trained:
    """Each language is trained apart. The global model is English if any target mainly is.

    Where the method cannot learn one of a domain's lesser languages, the default method does.
    """
    needs, words = load_method(settings.method).needs, user_terms or {}
    by_default = settings.model_copy(update={"method": Settings().method})
    mains = {text.language for text in texts if text.name in targets and text.name == text.domain}
    languages = {text.language for text in texts if text.name in targets}
    parts = []
    for language in sorted(languages, key=lambda code: (code not in mains, code != "en", code)):
        own = [text for text in texts if text.language == language]
        names = [text.name for text in own if text.name in targets]
        unserved = [n for n in names if n != domain_of(n) and _objection(needs, own, [n], "")]
        served = [name for name in names if name not in unserved]
        for group, chosen in ((served, settings), (unserved, by_default)):
            if group:
                task = prepare_task(own, group, chosen, tag, words)
                parts.append(train_task(replace(task, tally_corpus=tally_corpus), words))
        for name in unserved:
            parts[-1].models[name] = parts[-1].models[name]._replace(stand_in=by_default.method)
    return Trained(
        {name: model for part in parts for name, model in part.models.items()},
        parts[0].global_model,
        tuple(solve for part in parts for solve in part.solves),
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def prepare_task(
    texts: Sequence[DomainText],
    targets: Sequence[str],
    settings: Settings,
    tag: Tagger | None = None,
    user_terms: UserTerms | None = None,
) -> Task:
    """Domains of one language, encoded as the method needs them."""
    needs, limit = load_method(settings.method).needs, settings.limits.max_terms
    texts = [text for text in texts if text.name in targets or len(text.labels)]
    names = [text.name for text in texts if text.name in targets]
    if objection := _objection(needs, texts, names, settings.method):
        raise InputError(objection)
    if not needs.graphs:
        texts = [replace(text, pairs=text.pairs[:0]) for text in texts]
    given = {name: terms for name in names if (terms := (user_terms or {}).get(name))}
    vocabulary, domains = encode_domains(
        texts,
        max_terms=limit,
        spec=current_spec(texts[0].language, needs.features),
        extra=[term for terms in given.values() for term in terms],
        keeps_personal=False,
    )
    tagged = None
    if needs.tags and tag:
        term_lists = {text.name: tag(text.labeled) for text in texts}
        tagged = encode_tagged(term_lists, limit, [text.labeled for text in texts])
    columns = (tagged.vocabulary if tagged else vocabulary).terms
    constraints = {name: Constraints.of(words, columns) for name, words in given.items()}
    return Task(vocabulary, domains, names, settings, tagged, constraints)


def train_task(task: Task, user_terms: UserTerms) -> Trained:
    """Fits the method, then enforces the user's words and checks each model for weaknesses."""
    settings = task.settings
    fit = load_method(settings.method).fit(task)
    tagger = settings.parse.model if task.tagged else None
    vocabulary = task.tagged.vocabulary if task.tagged else task.vocabulary
    texts = task.tagged.documents if task.tagged else {d.name: d.text for d in task.domains}
    labels = sum(len(domain.labels) for domain in task.domains)

    models = {}
    for target in task.targets:
        name, own, words = target.name, fit.domains[target.name], task.constraints.get(target.name)
        own = replace(own, model=words.enforce(own.model)) if words else own
        if not task.tagged:  # Unlabeled text has no tags.
            own = assessed(own, target, task.seeds(name))
        marked = frozenset(user_terms.get(name, ()))
        lexicon = Lexicon(vocabulary.spec, vocabulary.terms, own.model, tagger, marked)
        others = [texts[other] for other in texts if other != name]
        used = labels if own.labels_used is None else own.labels_used
        models[name] = _described(lexicon, replace(own, labels_used=used), [texts[name]], others)
    shared = Lexicon(task.vocabulary.spec, task.vocabulary.terms, fit.global_model)
    labeled = [domain.labeled if labels else domain.unlabeled for domain in task.domains]
    notes = fit.notes
    if task.vocabulary.is_capped:
        notes += ("The rarest terms are left out of the vocabulary (limits.max_terms).",)
    return Trained(
        models, _described(shared, DomainFit(shared.model), labeled, []), fit.solves, notes
    )


def _objection(
    needs: Needs, texts: Sequence[DomainText], targets: Sequence[str], method: str
) -> str | None:
    """Why the method cannot train these targets, if it cannot."""
    language = load_language(texts[0].language)
    usable = {text.name for text in texts if has_both_classes(text.labels)}
    if needs.tags and language.code != "en":
        return f"{method} needs English tags, and {targets[0]!r} is in {language.name}."
    if needs.labels and not any(len(text.labels) for text in texts):
        return (
            f"{method} needs labels, and no {language.name} review has one. Give a domain with "
            "--labeled, or leave --method at its default, which needs none."
        )
    if needs.target_labels and (lacking := [name for name in targets if name not in usable]):
        return (
            f"{method} needs a few positive and negative labels in each target, and there are "
            f"none in {', '.join(map(repr, lacking))}. Add some with --labeled, choose other "
            "domains with --target, or use --method pca-ss or sdams-plus."
        )
    if needs.target_labels and len(usable) < 2:
        return f"{method} needs a labeled source domain besides the target."
    return None


def _described(
    lexicon: Lexicon, fit: DomainFit, own: Sequence[Documents], others: Sequence[Documents]
) -> TrainedModel:
    uses, weights = np.sum([text.uses for text in own], axis=0), lexicon.model.weights
    rates = [text.uses / text.lengths.sum() for text in others if len(text)] or [0 * uses]
    elsewhere = np.mean(rates, axis=0) * sum(text.lengths.sum() for text in own)
    top = top_terms(lexicon.spec, lexicon.terms, weights, uses, elsewhere, _TOP_TERMS)
    return TrainedModel(lexicon.only(weights != 0), fit, top)


def top_terms(
    spec: FeatureSpec, terms: Terms, weights: Vector, uses: Vector, elsewhere: Vector, count: int
) -> TopTerms:
    """A model's most telling terms: strong, common in its domain, and rarer in the others.

    `uses` counts the domain's reviews, and `elsewhere` as many of the other domains'.
    No two terms on a side share a word, so "waste" is not followed by "waste of".
    """
    language = load_language(spec.language)
    particular = np.sqrt((uses + 1) / (uses + elsewhere + 1))
    general = [term.spelling for term, value in seed_terms(spec).items() if abs(value) > 0.5]
    merit = weights * np.sqrt(uses) * particular
    merit *= _GENERAL ** terms.holding(general) * _NEGATED ** (terms.kinds == Kind.negated)
    empty = {*language.function_words, *language.conjunctions, *language.contrasts, *"!?", *SIGNS}
    sides = []
    for sign in (1, -1):
        order = np.argsort(-sign * merit, kind="stable")[:_CANDIDATES]
        order = order[sign * merit[order] > 0]
        chosen: dict[str, int] = {}
        taken: set[str] = set()
        for term, reviews in zip(terms[order].to_list(), uses[order].tolist(), strict=True):
            words = set(term.spelling.split(" ")) - empty
            if words and not words & taken and len(chosen) < count:
                chosen[str(term)] = round(reviews)
                taken |= words
        sides.append(chosen)
    return tuple(sides)
