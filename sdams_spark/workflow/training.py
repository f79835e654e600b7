"""The one way to learn: from a corpus and the user's guidance to a run's models and themes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.corpus.pseudo_labels import tally_corpus
from sdams_spark.corpus.reviews import Reviews, StoredReviews
from sdams_spark.corpus.samples import collect_samples, tag_on_executors
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.learn.training import TrainedModel, train_lexicons
from sdams_spark.model.names import domain_of
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.store.manifest import DomainCounts, ModelRecord, Solve
from sdams_spark.store.weights import StoredModel
from sdams_spark.text.boilerplate import learn_boilerplate, without_boilerplate
from sdams_spark.themes.coded_rows import CodedRow, in_force
from sdams_spark.themes.encoder import encoder_for, without_encoder
from sdams_spark.themes.learning import Keeping, ThemeTask, learn_themes
from sdams_spark.themes.model import ThemeList, Verdict
from sdams_spark.themes.teaching import teach_labels
from sdams_spark.workflow.guidance import Guidance, user_terms


class Training(NamedTuple):
    models: RunModels
    samples: list[DomainText]
    solves: list[Solve]
    notes: list[str]


def train_models(
    reviews: Reviews,
    guidance: Guidance,
    live: RunModels | None,
    settings: Settings,
    run: str,
    keeping: Keeping = "identity",
) -> Training:
    corpus = reviews.corpus
    targets = settings.target or tuple(corpus.domains)
    for name in targets:
        corpus.require(name)
    samples, notes = collect_samples(reviews, settings.limits, targets, settings.seed)
    boilerplate = {
        each.domain: learn_boilerplate(each.texts) for each in samples if each.name == each.domain
    }
    samples = [_without(each, boilerplate[each.domain]) for each in samples]
    names = [each.name for each in samples if each.domain in targets and each.reviews]
    if not names:
        raise InputError(
            f"No review of {targets[0]!r} is in a language that sdams reads: "
            f"{corpus.domains[targets[0]].mix}. Check --text-column. If they have labels, "
            "--language en lets a model learn from those."
        )
    log.info("Training %s for %s", settings.method, ", ".join(targets))
    tag = None
    if isinstance(reviews, StoredReviews):
        tag = partial(tag_on_executors, reviews.warehouse, model=settings.parse.model)
    tally = partial(tally_corpus, reviews, boilerplate) if settings.limits.whole_corpus else None
    words = user_terms(guidance.words, corpus.parts)
    trained = train_lexicons(samples, names, settings, tag, words, tally)

    stored = partial(as_stored, method=settings.method, run=run)
    models = {
        name: stored(model, boilerplate=boilerplate[domain_of(name)])
        for name, model in trained.models.items()
    }
    if unread := [name for name in targets if name not in models]:  # For later rows.
        models |= dict.fromkeys(unread, stored(trained.global_model))
    models |= {name: _warned(models[name], corpus.domains[name]) for name in targets}
    if live and settings.target:
        others = {n: model for n, model in live.by_domain.items() if domain_of(n) not in targets}
        models, shared = others | models, live.global_model
    else:
        shared = stored(trained.global_model)
    untaught = RunModels(run, dict(sorted(models.items())), shared)
    own = [each for each in samples if each.name in trained.models]
    taught = with_themes(untaught, own, settings, guidance, live, keeping)
    solves = [Solve(**asdict(solve)) for solve in trained.solves]
    return Training(taught, samples, solves, [*notes, *trained.notes])


def with_new_themes(
    models: RunModels,
    reviews: Reviews,
    domains: Collection[str],
    guidance: Guidance,
    settings: Settings,
) -> RunModels:
    """The same word weights and found themes, with the user's guidance. Missing ones are found."""
    held = reviews.corpus.domains.keys()
    targets = held & {*domains, *(settings.target or held)}
    samples, _ = collect_samples(reviews, settings.limits, targets, settings.seed)
    by_domain, own = dict(models.by_domain), []
    for domain in domains:
        names = [name for name in by_domain if domain_of(name) == domain]
        for language, model in models.languages(domain).items():
            for sample in (s for s in samples if (s.domain, s.language) == (domain, language)):
                # A domain that borrows the global model gets a copy of it.
                name = next((name for name in names if by_domain[name] is model), domain)
                by_domain[name] = model
                own.append(_without(replace(sample, name=name), models.boilerplate(domain)))
    unlabeled = replace(guidance, teaches_labels=False)
    return with_themes(
        replace(models, by_domain=by_domain), own, settings, unlabeled, models, "keep"
    )


def with_themes(
    models: RunModels,
    samples: Sequence[DomainText],
    settings: Settings,
    guidance: Guidance = Guidance(),  # noqa: B008 (frozen)
    before: RunModels | None = None,
    keeping: Keeping = "identity",
) -> RunModels:
    """Each model that has a sample gets its themes, and learns the labels of its coded rows."""
    by_domain = dict(models.by_domain)
    for sample in samples:
        model, earlier = by_domain[sample.name], _themes_before(before, sample)
        rows = _coded_rows(models, sample, guidance.coded)
        verdicts: list[Verdict] = earlier.label_verdicts if earlier else []
        lexicon, labeled = model.open(), [row for row in in_force(rows) if row.label is not None]
        if labeled and guidance.teaches_labels:
            texts = pa.array([row.text for row in labeled], pa.string())
            lexicon, verdicts = teach_labels(lexicon, texts, labeled)
            model = StoredModel.of(lexicon, **model.record.model_dump())
        log.info("Finding the themes of %s", sample.name)
        encoder = encoder_for(sample.language, settings.encoder)
        if encoder is None:
            why = without_encoder(sample.language, settings.encoder)
            log.warning("The themes of %s are learned from its words alone: %s.", sample.name, why)
        task = ThemeTask(
            sample.domain,
            sample.texts,
            lexicon,
            encoder,
            guidance.themes_of(sample.domain, sample.language),
            rows,
            guidance.only_given,
            earlier,
            keeping,
            sample.reviews,
            verdicts,
        )
        themes = learn_themes(task)
        known = {theme.identity for theme in (earlier or themes).themes}
        new = {theme.name for theme in themes.themes if theme.identity not in known}
        by_domain[sample.name] = model.with_themes(themes, new)
    return replace(models, by_domain=by_domain)


def as_stored(
    trained: TrainedModel, method: str, run: str, boilerplate: Sequence[str] = ()
) -> StoredModel:
    lexicon, fit, top, stand_in = trained
    found = {name: value for name, value in vars(fit).items() if name in ModelRecord.model_fields}
    return StoredModel.of(
        lexicon,
        method=stand_in or method,
        trained_in=run,
        is_for_its_language=True,
        is_without_personal_terms=True,
        top_terms=[list(side) for side in top],
        top_term_reviews=[list(side.values()) for side in top],
        boilerplate=boilerplate,
        **found,
    )


def _coded_rows(models: RunModels, sample: DomainText, rows: Sequence[CodedRow]) -> list[CodedRow]:
    """Those that the sample's model reads, as it reads them."""
    if not (rows := [row for row in rows if row.domain == sample.domain]):
        return []
    texts = models.as_read(sample.domain, pa.array([row.text for row in rows], pa.string()))
    own = dict(models.by_language(sample.domain, texts)).get(sample.language, ())
    return [rows[at].model_copy(update={"text": texts[at].as_py()}) for at in own]


def _themes_before(before: RunModels | None, sample: DomainText) -> ThemeList | None:
    """By language, since a model's name changes when its language becomes the main one."""
    if before is None or sample.domain not in before.domains:
        return None
    model = before.languages(sample.domain).get(sample.language)
    return model.open_themes() if model else None


def _without(sample: DomainText, boilerplate: Sequence[str]) -> DomainText:
    texts: Mapping = {
        name: without_boilerplate(getattr(sample, name), boilerplate)
        for name in ("labeled", "unlabeled")
    }
    return replace(sample, **texts)


def _warned(model: StoredModel, domain: DomainCounts) -> StoredModel:
    """Marks the model as weak if most reviews are in languages that training never saw."""
    if (unread := 1 - domain.readable_share) <= 0.5:
        return model
    reason = f"{unread:.0%} of the reviews get no label, as it has no seed words for their language"
    update = {"weaknesses": [reason, *(model.record.weaknesses or ())]}
    return replace(model, record=model.record.model_copy(update=update))
