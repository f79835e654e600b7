"""Models for one call, learned as `run` learns them. Nothing is stored."""

from dataclasses import replace

from sdams_spark.corpus.reviews import InputReviews, Reviews, StoredReviews
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.reviews.survey import Survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.inputs import common_language
from sdams_spark.settings.job import Settings
from sdams_spark.store.store import Store
from sdams_spark.workflow.guidance import Guidance, GuidanceFiles
from sdams_spark.workflow.training import train_models, with_new_themes

_OF_THE_RUN = ("method", "seed", "limits", "target", "sdams", "ss_fe", "parse")


def models_for_inputs(
    survey: Survey, stored: RunModels | None, store: Store | None, settings: Settings
) -> RunModels:
    """Without `stored` models, those that `run --no-graph` would learn from the inputs.

    Otherwise the same object, unless it lacks themes or the settings give more. Those are learned
    from the store's reviews, so that no review's row depends on the others in the input.
    """
    spark = survey.reviews.sparkSession
    is_guided = settings.themes or settings.coded or settings.only_given_themes
    lacking = [n for n in survey.domains if not stored or is_guided or not stored.stored(n).themes]
    if stored and not lacking:
        return stored
    models, manifest = stored, store.manifest(stored.run) if store and stored else None
    before = Guidance.of_run(store, manifest) if store and manifest else Guidance()
    files = GuidanceFiles(spark, settings, before, stored)
    held = [name for name in lacking if manifest and name in manifest.corpus.domains]
    if held and store and stored and manifest:
        reviews: Reviews = StoredReviews(Warehouse(spark, store), manifest.corpus)
        of_the_run = {key: value for key, value in manifest.settings.items() if key in _OF_THE_RUN}
        as_run = Settings.model_validate(of_the_run | {"encoder": settings.encoder})
        guidance = files.added_to(before, reviews)
        if any(row.label is not None for row in files.coded):  # Labels change the weights.
            trained = train_models(reviews, guidance, stored, as_run, stored.run, "keep").models
            models = replace(stored, by_domain=trained.by_domain)
        else:
            models = with_new_themes(stored, reviews, held, guidance, as_run)
        if not (lacking := [name for name in lacking if name not in held]):
            return models

    size = sum(each.text_bytes for each in survey.domains.values())
    with InputReviews(survey.readings, size, settings.limits) as reviews:
        guidance = files.added_to(Guidance(), reviews)
        if models:
            return with_new_themes(models, reviews, lacking, guidance, settings)
        every_domain = settings.model_copy(update={"target": ()})
        models = train_models(reviews, guidance, None, every_domain, "").models
    return models.in_language(common_language(each.source for each in survey.readings))
