"""The steps of `sample`: draw, extend the sheet, list the themes, and let a model fill it in."""

from collections.abc import Callable, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Observation, Window
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log, spark_step
from sdams_spark.privacy.masking import mask_text
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.survey import Survey, survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import NO_GUIDANCE, Settings
from sdams_spark.sheet.client import LanguageModel
from sdams_spark.sheet.coding import code_rows
from sdams_spark.sheet.drafting import REVIEWS_READ, draft_themes
from sdams_spark.sheet.sheet import Codebook, Review, Sheet, is_blank
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.spark.sampling import draw
from sdams_spark.store.output_files import OutputFiles, comparable
from sdams_spark.store.storage import Storage
from sdams_spark.store.store import Store
from sdams_spark.tables.spreadsheets import as_csv
from sdams_spark.text.keys import review_ids
from sdams_spark.text.languages.detection import detect_languages
from sdams_spark.text.markup import TAG_BREAK, plain_text
from sdams_spark.themes.model import GivenTheme, Theme
from sdams_spark.themes.theme_file import masked, read_theme_file
from sdams_spark.workflow.unstored import models_for_inputs

_WORDS_LISTED = 8


class SampleJob:
    """Make it before the inputs are opened, since it may refuse at once."""

    def __init__(self, settings: Settings, open_storage: Callable[[str], Storage]) -> None:
        if settings.llm.model and not settings.llm.url:
            raise InputError("--llm-model needs its server's address in --llm-url.")
        self._settings = settings.model_copy(update=NO_GUIDANCE)
        self._model = LanguageModel(settings.llm) if settings.llm.url else None
        self.sheet, self.themes_file = Sheet(settings, open_storage), settings.themes or ""
        self._draft: OutputFiles | None = None
        if self._model and not self.themes_file:
            self.themes_file = f"{self.sheet.name.rpartition('.')[0]}-themes.csv"
            if (path := comparable(self.themes_file)).exists():
                log.info("Using the themes in '%s'", self.themes_file)
            elif path.is_absolute() and all(map(is_blank, self.sheet.rows)):
                self._draft = OutputFiles.at(self.themes_file, open_storage, settings.input_paths())
            else:
                raise InputError("Themes are drafted only for a blank, local sheet. Give --themes.")
        is_given = self.themes_file and not self._draft
        self._given = read_theme_file(self.themes_file, settings.read.encoding) if is_given else []

    def run(self, readings: Sequence[Reading], store: Store | None) -> None:
        settings, sheet, count = self._settings, self.sheet, self._settings.count or 0
        models = None
        if store and not self._given:
            models = RunModels.load(store, store.manifest(settings.run), settings.score)
            models = models.for_inputs([each.source for each in readings])
        found = survey(readings, None, None, 1, settings.limits.max_domains)
        most = max(count, len(sheet.reviews), REVIEWS_READ if self._draft else 0)
        sheet.extend(drawn := _draw_reviews(found, most, settings.seed), count)
        if self._model and self._draft:
            models = models_for_inputs(found, models, store, settings)
            rows = [
                row | {"domain": domain if len(found.domains) > 1 else ""}
                for domain in sorted({review.domain for review in drawn})
                for row in draft_themes(models, domain, drawn, self._model)
            ]
            self._draft.write(as_csv(pa.Table.from_pylist(rows), for_excel=True))
            log.info("Wrote %s themes to '%s', for you to edit", len(rows), self.themes_file)
            self._given = read_theme_file(self.themes_file)
        domains = sorted({row["domain"] for row in sheet.reviews})
        codebooks = {domain: self._codebook(domain, models) for domain in domains}
        sheet.list_themes(codebooks)
        sheet.save()
        if self._model:
            code_rows(sheet, drawn, codebooks, self._model)

    def _codebook(self, domain: str, models: RunModels | None) -> Codebook:
        """A theme that has no description is described by its first words."""
        themes: Sequence[Theme | GivenTheme] = []
        if self.themes_file:
            themes = [row for row in self._given if row.shown and row.domain in (None, domain)]
            if not themes:
                raise InputError(
                    f"'{self.themes_file}' has no theme for the domain {domain!r}. Add some, or "
                    "name the right domain in --input DOMAIN=PATH."
                )
        elif models:
            lists = map(masked, models.theme_lists(domain))
            themes = [theme for each in lists for theme in each.counted if theme in each.themes]
        codebook: dict[str, str] = {}
        for theme in themes:
            words = [word for word in theme.words if not word.startswith("-")][:_WORDS_LISTED]
            codebook[theme.name] = codebook.get(theme.name) or theme.description or ", ".join(words)
        return codebook


def _draw_reviews(survey: Survey, count: int, seed: int) -> list[Review]:
    """A simple random sample of rows. Each copy of a text is numbered, and has its own draw."""
    id = on_texts(_ids_of, pa.string(), F.col("text"), once=True)
    rows = survey.reviews.select("domain", "text", id.alias("id")).dropna(subset="id")
    copies = Window.partitionBy("id").orderBy("domain", "text")
    is_first = ~F.lag("domain").over(copies).eqNullSafe(F.col("domain"))
    rows = rows.withColumns({"copy": F.row_number().over(copies), "is_first": is_first})
    # Each domain's different reviews are counted in the same pass.
    firsts = (F.col("is_first") & (F.col("domain") == name) for name in survey.domains)
    counted, seen = F.array(*map(F.count_if, firsts)).alias("sizes"), Observation()
    shuffled = rows.observe(seen, counted).orderBy(draw("id", "copy", seed=seed), "id", "copy")
    with spark_step("Drawing the sample"):
        if not len(drawn := shuffled.limit(count).toArrow()):
            raise InputError("The inputs hold no review with any text. Check --text-column.")
        # Over Connect 4.0 an observation may stay empty (SPARK-54279).
        totals = seen.get or rows.agg(counted).collect()[0]
    sizes = dict(zip(survey.domains, totals["sizes"], strict=True))
    texts = plain_text(drawn["text"].combine_chunks())
    texts = pc.utf8_trim_whitespace(pc.replace_substring(texts, TAG_BREAK, "\n"))
    columns = (drawn["domain"], drawn["id"], texts, detect_languages(texts))
    return [
        Review(domain, id, text, mask_text(text, language), sizes[domain])
        for domain, id, text, language in zip(*(c.to_pylist() for c in columns), strict=True)
    ]


def _ids_of(texts: pa.Array) -> pa.Array:
    """Null for a text that was only markup."""
    plain = plain_text(texts)
    return pc.if_else(pc.equal(pc.utf8_trim_whitespace(plain), ""), None, review_ids(plain))
