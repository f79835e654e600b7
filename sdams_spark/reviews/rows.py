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
from sdams_spark.tables.spreadsheets import unguarded
from sdams_spark.text.keys import KEY_BYTES, on_one_line, review_keys
from sdams_spark.text.languages.detection import detect_languages
from sdams_spark.text.layout.own_words import holds_others_words
from sdams_spark.text.markup import MAX_REVIEW_CHARS, plain_text

FLAGS = ("is_cut", "is_undecodable")
"""What every job counts of the rows that it reads."""
_STORED = pa.struct(
    {"text": pa.string(), "key": pa.binary(), "language": pa.string(), "has_others": pa.bool_()}
)


def all_rows(readings: Sequence[Reading], carried: Sequence[Column] = ()) -> DataFrame:
    """reading, file, domain, label_value, text, key, language, reason, excerpt, and the flags.

    `text` is plain, and `key` identifies it, white space aside. `language` is null if it is in
    doubt. `reason` is null unless the row is set aside.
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
                F.lit(reading.source.language).cast("string").alias("language"),
                reading.has_marker.alias("has_marker"),
                reading.is_rated.alias("is_rated"),
                "problem",
                "excerpt",
                *([carried[number].alias("carried")] if carried else []),
            )
            for number, reading in enumerate(readings)
        ),
    )
    stored = on_texts(_stored_form, _STORED, F.col("text"), F.col("language"))
    plain = written.withColumns({"is_cut": is_cut(F.col("text")), "stored": stored})
    text = F.col("stored.text")
    reason = F.when(text == "", NO_TEXT).when(F.col("domain").isNull(), NO_DOMAIN)
    return plain.select(
        "reading",
        "file",
        "domain",
        "label_value",
        text,
        "stored.key",
        "stored.language",
        F.coalesce("problem", reason).alias("reason"),
        "excerpt",
        *(["carried"] if carried else []),
        "is_cut",
        (F.col("is_rated") & (text == "") & F.col("problem").isNull()).alias("is_rating_alone"),
        is_undecodable(text).alias("is_undecodable"),
        (F.col("has_marker") | F.col("stored.has_others")).alias("has_others_words"),
    )


def is_undecodable(text: Column) -> Column:
    """Whether the text holds the character that stands for bytes that could not be decoded."""
    return text.contains("\ufffd")


def is_cut(text: Column) -> Column:
    return (F.octet_length(text) > MAX_REVIEW_CHARS) & (F.length(text) > MAX_REVIEW_CHARS)


def exact_key(text: Column) -> Column:
    """Unlike a row's `key`, it tells apart texts whose white space, and so offsets, differ."""
    return F.substring(F.unhex(F.sha2(text, 256)), 1, KEY_BYTES)


def _stored_form(texts: pa.Array, said_languages: pa.Array) -> pa.Array:
    """The text is empty for a null."""
    # The apostrophe that kept a spreadsheet from running our own output is no part of the text.
    plain = plain_text(unguarded(texts.fill_null("")))
    lines = on_one_line(plain)
    keys = review_keys(lines)
    plain = pc.if_else(pc.equal(lines, ""), "", pc.utf8_trim(plain, " \t\n\r\xa0"))
    is_unsaid = said_languages.is_null()
    found = detect_languages(plain.filter(is_unsaid))
    languages = pc.replace_with_mask(said_languages, is_unsaid, found)
    columns = [plain, pa.array(keys, pa.binary()), languages, pa.array(holds_others_words(plain))]
    return pa.StructArray.from_arrays(columns, fields=_STORED)
