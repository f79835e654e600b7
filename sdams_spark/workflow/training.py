"""The training step of a job: from the stored corpus to a run's models."""

from dataclasses import asdict, replace
from functools import partial

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.corpus.keyword_pairs import count_keyword_pairs
from sdams_spark.corpus.samples import collect_samples, tag_on_executors
from sdams_spark.corpus.votes import tally_corpus
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.learn.method import load_method
from sdams_spark.learn.training import TrainedModel, train_lexicons
from sdams_spark.model.names import domain_of
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.store.manifest import DomainCounts, Manifest, Sizes, Solve
from sdams_spark.store.model_record import ModelRecord
from sdams_spark.store.weights import StoredModel
from sdams_spark.themes.training import with_themes
from sdams_spark.workflow.user_words import user_terms


def needs_tags(settings: Settings) -> bool:
    return load_method(settings.method).needs.tags


def train_models(
    warehouse: Warehouse, manifest: Manifest, live: RunModels | None, settings: Settings
) -> tuple[list[DomainText], RunModels]:
    """The samples that were trained on, and the models. The manifest gets the solves and notes."""
    corpus = manifest.corpus
    targets = settings.target or tuple(corpus.domains)
    for name in targets:
        corpus.require(name)
    texts, notes = collect_samples(warehouse, corpus, settings.limits, targets, settings.seed)
    texts = [_with_label_counts(text, corpus.parts[text.name].sizes) for text in texts]
    log.info("Training %s for %s", settings.method, ", ".join(targets))
    tag = partial(tag_on_executors, warehouse, model=settings.parse.model)
    tally = partial(tally_corpus, warehouse, corpus) if settings.limits.whole_corpus else None
    words = user_terms(manifest.user_words, corpus.parts)
    names = [text.name for text in texts if text.domain in targets and text.reviews]
    if not names:
        raise InputError(
            f"No review of {targets[0]!r} is in a language that sdams reads: "
            f"{corpus.domains[targets[0]].mix}. If they have labels, --language en lets a model "
            "learn from those."
        )
    trained = train_lexicons(texts, names, settings, tag, words, tally)

    manifest.solves = [Solve(**asdict(solve)) for solve in trained.solves]
    manifest.notes += [*notes, *trained.notes]
    stored = partial(as_stored, method=settings.method, run=manifest.id)
    models = {name: stored(model) for name, model in trained.models.items()}
    if unread := [name for name in targets if name not in models]:  # For rows to come.
        models |= dict.fromkeys(unread, stored(trained.global_model))
    models |= {name: _warned(models[name], corpus.domains[name]) for name in targets}
    if live and settings.target:
        others = {n: model for n, model in live.by_domain.items() if domain_of(n) not in targets}
        models, shared = others | models, live.global_model
    else:
        shared = stored(trained.global_model)
    log.info("Finding themes")
    count = partial(count_keyword_pairs, warehouse, corpus) if tally else None
    samples = [text for text in texts if text.name in trained.models]
    run = RunModels(manifest.id, dict(sorted(models.items())), shared)
    return texts, with_themes(run, samples, settings, manifest.user_themes, live, count)


def as_stored(trained: TrainedModel, method: str, run: str) -> StoredModel:
    lexicon, fit, (terms, reviews), stand_in = trained
    found = {name: value for name, value in vars(fit).items() if name in ModelRecord.model_fields}
    return StoredModel.of(
        lexicon,
        method=stand_in or method,
        trained_in=run,
        is_for_its_language=True,
        is_without_personal_terms=True,
        top_terms=terms,
        top_term_reviews=reviews,
        **found,
    )


def _with_label_counts(text: DomainText, sizes: Sizes) -> DomainText:
    return replace(text, labels_in_all=(sizes.positive, sizes.labeled - sizes.positive))


def _warned(model: StoredModel, domain: DomainCounts) -> StoredModel:
    """The learner never sees the reviews that no model can read."""
    if (unread := 1 - domain.readable_share) <= 0.5:
        return model
    reason = f"{unread:.0%} of the reviews get no label, as it has no seed words for their language"
    update = {"weaknesses": [reason, *(model.record.weaknesses or ())]}
    return replace(model, record=model.record.model_copy(update=update))
