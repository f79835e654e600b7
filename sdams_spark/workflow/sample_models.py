"""Models and themes for one call, learned from a sample of its input. Nothing is stored."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.learn.training import train_lexicons
from sdams_spark.model.names import model_name
from sdams_spark.reviews.survey import Survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.inputs import common_language
from sdams_spark.settings.job import Settings
from sdams_spark.store.manifest import Part, Sizes
from sdams_spark.text.languages import LANGUAGES
from sdams_spark.text.languages.detection import detect_languages
from sdams_spark.text.languages.mix import main_language, modelled_languages
from sdams_spark.themes.from_input import as_sample, given_themes, sampled_texts
from sdams_spark.themes.training import with_themes
from sdams_spark.workflow.training import as_stored
from sdams_spark.workflow.user_words import check_domains, read_user_words, user_terms


def learn_models(survey: Survey, settings: Settings) -> RunModels:
    """From the text alone, with no graph. Their run has no id."""
    given, texts = given_themes(survey, settings), sampled_texts(survey, settings)
    language = common_language(each.source for each in survey.readings)
    samples = [
        sample
        for domain, own in texts.items()
        for sample in _by_language(domain, own, language, survey.domains[domain].reviews)
    ]
    if not samples:
        raise InputError(
            f"No review is in a language that can be read: {', '.join(LANGUAGES)}. "
            "Check --text-column, or say which it is with --language."
        )
    words = []
    if settings.words:
        words = read_user_words(
            settings.words, settings.read.encoding, {each.language for each in samples}
        )
        check_domains(words, settings.words, survey.domains)
    parts = {
        each.name: Part(
            each.domain, each.language, Sizes(reviews=each.reviews, labeled=0, positive=0)
        )
        for each in samples
    }
    log.info("Learning the words and themes of %s", ", ".join(parts))
    trained = train_lexicons(samples, list(parts), settings, user_terms=user_terms(words, parts))
    stored = {
        name: as_stored(model, settings.method, run="") for name, model in trained.models.items()
    }
    for domain in survey.domains.keys() - stored.keys():  # None of its text can be read.
        stored[domain] = as_stored(trained.global_model, settings.method, run="")
    return with_themes(RunModels("", stored, None, language=language), samples, settings, given)


def _by_language(
    domain: str, texts: pa.Array, said: str | None, reviews: int
) -> Iterator[DomainText]:
    found = pa.repeat(said, len(texts)) if said else detect_languages(texts)
    main = said or main_language(Counter(found.to_pylist()))
    sizes = Counter((found := found.fill_null(main)).to_pylist())
    for language in filter(sizes.get, modelled_languages(sizes, main)):
        own = texts.filter(pc.equal(found, language))
        size = reviews * len(own) // max(len(texts), 1)
        yield as_sample(model_name(domain, language, main), own, language, size)
