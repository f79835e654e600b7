"""Draws a simple random sample of the inputs' rows."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Window
from pyspark.sql import functions as F

from sdams_spark.common.progress import spark_step
from sdams_spark.privacy.masking import mask_text
from sdams_spark.reviews.survey import Survey
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.spark.sampling import draw
from sdams_spark.text.keys import review_ids
from sdams_spark.text.languages.detection import detect_languages
from sdams_spark.text.markup import TAG_BREAK, plain_text


class Review(NamedTuple):
    domain: str
    id: str
    text: str
    masked: str
    sampled_from: int
    """How many different reviews its domain has."""


def draw_reviews(survey: Survey, count: int, seed: int) -> list[Review]:
    """The rows with the lowest draws. Each copy of a text is numbered, and has its own draw."""
    id = on_texts(_ids_of, pa.string(), F.col("text"), once=True)
    rows = survey.reviews.select("domain", "text", id.alias("id")).dropna(subset="id")
    copy = F.row_number().over(Window.partitionBy("id").orderBy("domain", "text"))
    shuffled = rows.withColumn("copy", copy).orderBy(draw("id", "copy", seed=seed), "id", "copy")
    with spark_step("Drawing the sample"):
        drawn = shuffled.limit(count).toArrow()
        sizes = {
            row[0]: row[1] for row in rows.groupBy("domain").agg(F.count_distinct("id")).collect()
        }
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
