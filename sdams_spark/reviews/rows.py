"""Every row of an input in the one shape that the rest of the job reads."""

from collections.abc import Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.table import NO_DOMAIN, NO_TEXT
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.tables.spreadsheets import GUARD
from sdams_spark.text.markup import MAX_REVIEW_CHARS, plain_text

FLAGS = ("is_cut", "is_undecodable", "is_doubtful")
"""What every job counts of the rows that it reads."""
_SPACES = r"[ \t-\r\xa0]{2,}|[\t\n\r\xa0]"


def all_rows(readings: Sequence[Reading], carried: Sequence[Column] = ()) -> DataFrame:
    """reading, file, domain, label_value, text, key, reason, excerpt, is_rating_alone, `FLAGS`.

    `text` is plain, and `key` identifies it. `reason` is null unless the row is set aside.
    `carried` has a column for each reading, which is handed through under that name.
    """
    written = reduce(
        DataFrame.union,
        (
            reading.table.rows.select(
                F.lit(number).alias("reading"),
                "file",
                reading.domain.alias("domain"),
                reading.label_value.alias("label_value"),
                reading.text.alias("text"),
                reading.is_rated.alias("is_rated"),
                "is_doubtful",
                "problem",
                "excerpt",
                *([carried[number].alias("carried")] if carried else []),
            )
            for number, reading in enumerate(readings)
        ),
    )
    text = F.col("text")
    plain = written.withColumns(
        {"is_cut": is_cut(text), "text": on_texts(_stored_form, pa.string(), text)}
    )
    reason = F.when(text == "", NO_TEXT).when(F.col("domain").isNull(), NO_DOMAIN)
    return plain.select(
        "reading",
        "file",
        "domain",
        "label_value",
        text,
        F.substring(F.unhex(F.sha2(text, 256)), 1, 16).alias("key"),
        F.coalesce("problem", reason).alias("reason"),
        "excerpt",
        *(["carried"] if carried else []),
        "is_cut",
        "is_doubtful",
        (F.col("is_rated") & (text == "") & F.col("problem").isNull()).alias("is_rating_alone"),
        is_undecodable(text).alias("is_undecodable"),
    )


def is_undecodable(text: Column) -> Column:
    """Whether the text holds the character that stands for bytes that could not be decoded."""
    return text.contains("\ufffd")


def is_cut(text: Column) -> Column:
    return (F.octet_length(text) > MAX_REVIEW_CHARS) & (F.length(text) > MAX_REVIEW_CHARS)


def _stored_form(texts: pa.Array) -> pa.Array:
    """Plain, with single spaces; empty for a null."""
    # The apostrophe that kept a spreadsheet from running our own output is no part of the text.
    plain = plain_text(pc.replace_substring_regex(texts.fill_null(""), GUARD, r"\1"))
    return pc.ascii_trim(pc.replace_substring_regex(plain, _SPACES, " "), " ")
