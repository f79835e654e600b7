"""The steps of `aspects` on Spark: read, parse, count things, judge."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sdams_spark.aspects.judge import MENTION, judge
from sdams_spark.aspects.topics import TALLIED_RULES, Topics
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import spark_step
from sdams_spark.corpus.annotations import annotate
from sdams_spark.corpus.annotators import Opinions
from sdams_spark.corpus.members import check_number_of_domains, language_or_main
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.parse.model_files import locate_model
from sdams_spark.privacy.masking import mask_from
from sdams_spark.reviews.accounting import audited_rows
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.rows import exact_key
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.spark.executors import check_executors
from sdams_spark.spark.sampling import ranked
from sdams_spark.store.attempt import Attempt
from sdams_spark.text.batching import batches
from sdams_spark.text.languages import load_language

(ENGLISH,) = Opinions.languages
_THINGS_PER_DOMAIN, _THINGS_IN_ALL = 30_000, 200_000
_WORDED = ("aspect", "topic", "opinion")
_JUDGED = pa.schema({"domain": pa.string(), "key": pa.binary(), "mentions": pa.list_(MENTION)})


@dataclass(frozen=True)
class Analysis:
    """Some inputs that `read_for_analysis` has read. Its tables last as long as the attempt."""

    reviews: DataFrame
    """The usable rows, with domain, key and text."""
    sizes: dict[str, int]
    models: RunModels
    warehouse: Warehouse
    folder: str
    settings: Settings

    @cached_property
    def unparsed(self) -> dict[str, str]:
        """For each domain that the parser cannot read, a sentence that says why."""
        return {name: why for name in self.sizes if (why := self._why_unparsed(name))}

    def mentions(self) -> DataFrame:
        """domain, key, mentions: for each distinct text that the parser can read."""
        warehouse, settings = self.warehouse, self.settings
        domains = [name for name in self.sizes if name not in self.unparsed]
        check_executors(warehouse.spark, settings.parse.model, warehouse.store.storage.uri)
        mains = {name: self.models.stored(name).record.language for name in domains}
        is_english = (language_or_main(mains) == ENGLISH) & F.col("domain").isin(domains)
        texts = self.reviews.where(is_english).select("domain", "key", "text")
        count, chunk = sum(self.sizes[name] for name in domains), settings.limits.chunk_reviews
        parsed = annotate(warehouse, Opinions(settings, _is_new(self.models)), texts, count, chunk)
        with spark_step("Counting what the reviews name"):
            things = parsed.attach(texts.select("domain", "key").distinct())
            topics = _topics(things, domains)
        with spark_step("Judging the opinions"):
            candidates = parsed.attach(texts.dropDuplicates(["domain", "key"]))
            judged = _judged(
                candidates, self.models.only(domains), topics, settings.show_personal_data
            )
            return warehouse.write(judged, f"{self.folder}/mentions")

    def _why_unparsed(self, domain: str) -> str | None:
        if ENGLISH not in self.models.languages(domain):
            language = load_language(self.models.stored(domain).record.language)
            return f"{domain!r} is in {language.name}, and the parser reads only English."
        try:
            locate_model(self.settings.parse.model)
        except InputError as error:
            return str(error)
        return None


def read_for_analysis(
    readings: Sequence[Reading],
    models: RunModels,
    warehouse: Warehouse,
    attempt: Attempt,
    settings: Settings,
) -> Analysis:
    stage = partial(warehouse.write, folder=f"{attempt.work}/read")
    _, rows = audited_rows(readings, stage)
    reviews = rows.where(F.col("reason").isNull()).withColumn("key", parse_key(models))
    limit = settings.limits.max_domains
    sizes = dict(sorted(map(tuple, reviews.groupBy("domain").count().take(limit + 1))))
    check_number_of_domains(sizes, limit)
    return Analysis(reviews, sizes, models, warehouse, attempt.work, settings)


def parse_key(models: RunModels) -> Column:
    """What a row's parse is kept under. It depends on the text's layout, if that is read."""
    return exact_key(F.col("text")) if _is_new(models) else F.col("key")


def _is_new(models: RunModels) -> bool:
    """Models of releases 0.1 and 0.2 keep their results, and the parses that their store holds."""
    stored = [*models.by_domain.values(), models.global_model]
    return any(each.record.is_for_its_language for each in stored if each)


def _topics(parsed: DataFrame, domains: Collection[str]) -> dict[str, Topics]:
    """From the counts of each domain's commonest things."""
    tallies = (
        F.count_if(F.col("rule").isin(*rules)).alias(name) for name, rules in TALLIED_RULES.items()
    )
    named = parsed.select("domain", F.inline(Opinions.name)).groupBy("domain", "modifier", "head")
    things = named.agg(F.count("*").alias("named"), *tallies)
    limit = min(_THINGS_PER_DOMAIN, _THINGS_IN_ALL // len(domains))
    order = [F.desc("named"), F.asc("head"), F.asc("modifier")]
    counts = ranked(things, ["domain"], order, limit).toArrow().to_pandas()
    return {name: Topics.of(name, counts[counts["domain"] == name]) for name in domains}


def _judged(
    candidates: DataFrame, models: RunModels, topics: Mapping[str, Topics], is_shown: bool
) -> DataFrame:
    column = Opinions.name

    def run(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in stream:
            for domain in pc.unique(batch["domain"]).to_pylist():
                for own in batches(batch.filter(pc.equal(batch["domain"], domain))):
                    found = judge(
                        own[column], own["text"], models.lexicon(domain, ENGLISH), topics[domain]
                    )
                    found = found if is_shown else _masked(found, own["text"])
                    yield pa.record_batch([own["domain"], own["key"], found], schema=_JUDGED)

    return candidates.mapInArrow(run, from_arrow_schema(_JUDGED))


def _masked(found: pa.ListArray, texts: pa.Array) -> pa.ListArray:
    reviews = found.to_pylist()
    for mentions, text in zip(reviews, texts.to_pylist(), strict=True):
        cells = [(each, key) for each in mentions for key in _WORDED if each[key]]
        masked = mask_from(text, [each[key] for each, key in cells], ENGLISH) if cells else []
        for (each, key), phrase in zip(cells, masked, strict=True):
            each[key] = phrase
    return pa.array(reviews, found.type)
