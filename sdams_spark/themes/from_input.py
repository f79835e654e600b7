"""Themes for one call, found in a bounded sample of its input."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions as F

from sdams_spark.common.progress import log, spark_step
from sdams_spark.corpus.samples import word_counts
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.model.names import model_name
from sdams_spark.reviews.survey import Survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.text.markup import plain_text
from sdams_spark.themes.theme_file import GivenThemes, read_theme_file, with_file
from sdams_spark.themes.training import with_themes

_NO_PAIRS = pa.schema(
    {"term_a": pa.string(), "term_b": pa.string(), "coherent": pa.int64(), "opposite": pa.int64()}
).empty_table()


def with_own_themes(models: RunModels, survey: Survey, settings: Settings) -> RunModels:
    """The same models if they have themes and no file gives others; else with themes found now."""
    lacking = [name for name in survey.domains if settings.themes or not models.stored(name).themes]
    if not lacking:
        return models
    given, texts = given_themes(survey, settings), sampled_texts(survey, settings)
    by_domain, samples = dict(models.by_domain), []
    for domain in lacking:
        own = models.languages(domain)
        for language, rows in models.by_language(domain, texts[domain]):
            if language:
                name = model_name(domain, language, next(iter(own)))
                by_domain[name] = own[
                    language
                ]  # A domain that borrows the global model gets a copy.
                size = survey.domains[domain].reviews * len(rows) // len(texts[domain])
                samples.append(as_sample(name, texts[domain].take(rows), language, size))
    log.info("Finding the themes of %s", ", ".join(lacking))
    return with_themes(
        replace(models, by_domain=by_domain), samples, settings, given, before=models
    )


def given_themes(survey: Survey, settings: Settings) -> GivenThemes:
    if not settings.themes:
        return {}
    return with_file({}, read_theme_file(settings.themes, settings.read.encoding), survey.domains)


def sampled_texts(survey: Survey, settings: Settings) -> dict[str, pa.Array]:
    """Distinct plain texts of each domain, in a random order that only the seed decides."""
    limits, chance = settings.limits, F.lit(0.0)
    for name, own in survey.domains.items():
        fitting = limits.max_sampled_bytes * own.reviews / own.text_bytes
        size = min(limits.max_unlabeled, min(limits.max_sampled, fitting) / len(survey.domains))
        chance = F.when(F.col("domain") == name, size / own.reviews).otherwise(chance)
    draw = F.xxhash64("text", F.lit(settings.seed)) / 2.0**64 + 0.5
    drawn = (
        survey.reviews.select("domain", "text")
        .withColumn("draw", draw)
        .where(F.col("draw") <= chance)
        .distinct()
    )
    with spark_step("Collecting reviews to learn from"):
        rows = drawn.toArrow().sort_by("draw")
    texts = {name: rows.filter(pc.field("domain") == name)["text"] for name in survey.domains}
    return {name: plain_text(own.combine_chunks()).unique() for name, own in texts.items()}


def as_sample(name: str, texts: pa.Array, language: str, reviews: int) -> DomainText:
    words = word_counts(texts, language)
    return DomainText(name, texts[:0], np.zeros(0), texts, _NO_PAIRS, words, reviews, language)
