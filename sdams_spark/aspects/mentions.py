"""The `aspects` job: a row for each thing that a review judges, with the input's columns."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial, reduce

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sdams_spark.aspects.judge import MENTION, judge
from sdams_spark.aspects.topics import TALLIED_RULES, Topics
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log, spark_step
from sdams_spark.corpus.annotations import annotate
from sdams_spark.corpus.annotators import Opinions
from sdams_spark.corpus.members import check_number_of_domains, language_or_main
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.parse.model_files import locate_model
from sdams_spark.privacy.masking import mask_from
from sdams_spark.reviews.accounting import audited_rows
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.rows import all_rows, exact_key
from sdams_spark.scoring.output import PLACE, Output
from sdams_spark.scoring.score import output_names, refuse_added_columns
from sdams_spark.serving.run_models import RunModels
from sdams_spark.serving.verdicts import NEGATIVE, POSITIVE
from sdams_spark.settings.job import Settings
from sdams_spark.spark.executors import check_executors
from sdams_spark.spark.sampling import ranked
from sdams_spark.store.attempt import Attempt
from sdams_spark.text.batching import batches
from sdams_spark.text.languages import load_language

ADDED = ("aspect", "aspect_topic", "aspect_opinion", "aspect_label", "aspect_score")
(ENGLISH,) = Opinions.languages
_THINGS_PER_DOMAIN, _THINGS_IN_ALL = 30_000, 200_000
_WORDED = ("aspect", "topic", "opinion")
_JUDGED = pa.schema({"domain": pa.string(), "key": pa.binary(), "mentions": pa.list_(MENTION)})


def find_aspects(
    readings: Sequence[Reading], models: RunModels, warehouse: Warehouse, settings: Settings
) -> DataFrame:
    """The table, held by the executors."""
    with _mentions(readings, models, warehouse, settings) as rows:
        return rows.drop(PLACE).localCheckpoint()


def write_aspects(
    readings: Sequence[Reading],
    models: RunModels,
    warehouse: Warehouse,
    settings: Settings,
    output: Output,
) -> int:
    """Write the table, and return its number of rows. A failure leaves the output as it was."""
    with output.writing(readings), _mentions(readings, models, warehouse, settings) as rows:
        output.write(rows)
        return rows.count()


@contextmanager
def _mentions(
    readings: Sequence[Reading], models: RunModels, warehouse: Warehouse, settings: Settings
) -> Iterator[DataFrame]:
    refuse_added_columns(readings, ADDED, "`aspects`")
    with Attempt(warehouse.store, "aspects", settings.tag) as attempt:
        _, rows = audited_rows(readings, partial(warehouse.write, folder=f"{attempt.work}/read"))
        # A parse is kept under the text's key, which tells layouts apart if the models read them.
        key = exact_key(F.col("text")) if _read_layout(models) else F.col("key")
        reviews = rows.where(F.col("reason").isNull()).withColumn("key", key)
        judged = _parsed_and_judged(reviews, models, warehouse, settings)
        with spark_step("Judging the opinions"):
            mentions = warehouse.write(judged, f"{attempt.work}/mentions")
        yield _in_input_order(_keyed_rows(readings, key), mentions)


def _parsed_and_judged(
    reviews: DataFrame, models: RunModels, warehouse: Warehouse, settings: Settings
) -> DataFrame:
    """domain, key, mentions: for each distinct text that the parser can read."""
    sizes = _english_domains(reviews, models, settings.limits.max_domains)
    try:
        locate_model(settings.parse.model)
    except InputError as error:
        raise InputError(f"Aspects need a parser. {error}") from error
    check_executors(warehouse.spark, settings.parse.model, warehouse.store.storage.uri)
    mains = {name: models.stored(name).record.language for name in sizes}
    is_english = (language_or_main(mains) == ENGLISH) & F.col("domain").isin(list(sizes))
    texts = reviews.where(is_english).select("domain", "key", "text")
    annotator, chunk = Opinions(settings, _read_layout(models)), settings.limits.chunk_reviews
    parsed = annotate(warehouse, annotator, texts, sum(sizes.values()), chunk)
    with spark_step("Counting what the reviews name"):
        topics = _topics(parsed.attach(texts.select("domain", "key").distinct()), sizes)
    candidates = parsed.attach(texts.dropDuplicates(["domain", "key"]))
    return _judged(candidates, models.only(sizes), topics, settings.show_personal_data)


def _english_domains(reviews: DataFrame, models: RunModels, limit: int) -> dict[str, int]:
    """The size of each domain that has an English model. It warns of the others."""
    sizes = dict(sorted(map(tuple, reviews.groupBy("domain").count().take(limit + 1))))
    check_number_of_domains(sizes, limit)
    english = {name: size for name, size in sizes.items() if ENGLISH in models.languages(name)}
    reasons = " ".join(
        f"{name!r} is in {load_language(models.stored(name).record.language).name}, and the "
        "parser reads only English."
        for name in sizes
        if name not in english
    )
    if not english:
        raise InputError(f"Aspects need a parser. {reasons} `sdams insights` gives the shares.")
    if reasons:
        log.warning("Some reviews are left out. %s", reasons)
    if mixed := [name for name in english if len(models.languages(name)) > 1]:
        log.warning("Only the English reviews of %s are read.", ", ".join(mixed))
    return english


def _read_layout(models: RunModels) -> bool:
    """Whether to read line breaks and lists. Models of formats 1 and 2 never did."""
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


def _keyed_rows(readings: Sequence[Reading], key: Column) -> DataFrame:
    """domain, key, place, and the input's columns in `carried`."""
    parts = []
    for reading, names in zip(readings, output_names(readings), strict=True):
        columns = F.struct(*(F.col(f"c{index}").alias(name) for index, name in enumerate(names)))
        parts.append(all_rows([reading], [columns]).select("domain", key.alias("key"), "carried"))
    rows = reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), parts)
    return rows.withColumn("place", F.monotonically_increasing_id())


def _in_input_order(rows: DataFrame, mentions: DataFrame) -> DataFrame:
    joined = rows.join(mentions, ["domain", "key"], "inner").orderBy("place")
    mention = F.col("mention")
    label = F.when(mention["score"] > 0, POSITIVE).otherwise(NEGATIVE)
    added = (mention["aspect"], mention["topic"], mention["opinion"], label, mention["score"])
    each = joined.select("carried", "place", F.posexplode("mentions").alias("nth", "mention"))
    named = (column.alias(name) for column, name in zip(added, ADDED, strict=True))
    return each.select("carried.*", *named, F.struct("place", "nth").alias(PLACE))
