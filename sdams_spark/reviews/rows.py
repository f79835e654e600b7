"""Every row of an input in the one shape that the rest of the job reads."""

from collections.abc import Callable, Sequence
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

FLAGS = ("is_cut", "is_undecodable", "is_rating_alone")
"""What every job counts of the rows that it reads."""
_STORED = pa.struct(
    {"text": pa.string(), "key": pa.binary(), "language": pa.string(), "has_others": pa.bool_()}
)


def all_rows(readings: Sequence[Reading], carried: Sequence[Column] = ()) -> DataFrame:
    """reading, file, domain, label_value, plain text, key, language, reason, excerpt and flags.

    `key` identifies the text, white space aside. `language` is null if it is in doubt.
    `carried` has a column for each reading, which is handed through under that name.
    """

    def more(number: int, reading: Reading) -> dict[str, Column]:
        return {
            "file": F.col("file"),
            "text": F.coalesce(reading.text, F.lit("")),
            "language": F.lit(reading.source.language).cast("string"),
            "has_marker": reading.has_marker,
            "excerpt": F.col("excerpt"),
        } | ({"carried": carried[number]} if carried else {})

    text = F.col("text")
    stored = on_texts(_stored_form, _STORED, text, F.col("language"))
    found = {name: F.col("stored")[name] for name in ("text", "key", "language")}
    found["has_others_words"] = F.col("has_marker") | F.col("stored.has_others")
    rows = written_rows(readings, more).withColumns({"stored": stored, "is_cut": is_cut(text)})
    judged = rows.withColumns(found).withColumns(reason_and_flags(text, is_blank=text == ""))
    return judged.drop("stored", "has_marker", "problem", "is_rated")


def written_rows(
    readings: Sequence[Reading], more: Callable[[int, Reading], dict[str, Column]]
) -> DataFrame:
    """reading (its number), domain, label_value, is_rated, problem, and the columns of `more`."""
    parts = []
    for number, reading in enumerate(readings):
        columns = {
            "reading": F.lit(number),
            "domain": reading.domain,
            "label_value": reading.label_value,
            "is_rated": reading.is_rated,
        } | more(number, reading)
        named = (column.alias(name) for name, column in columns.items())
        parts.append(reading.table.rows.select("problem", *named))
    return reduce(DataFrame.union, parts)


def reason_and_flags(text: Column, is_blank: Column) -> dict[str, Column]:
    """For `written_rows`: two flags, and `reason`, which is null unless the row is set aside."""
    lack = F.when(is_blank, NO_TEXT).when(F.col("domain").isNull(), NO_DOMAIN)
    return {
        "reason": F.coalesce("problem", lack),
        "is_undecodable": is_undecodable(text),
        "is_rating_alone": F.col("is_rated") & is_blank & F.col("problem").isNull(),
    }


def is_undecodable(text: Column) -> Column:
    """Whether the text holds the character that stands for bytes that could not be decoded."""
    return text.contains("\ufffd")


def is_cut(text: Column) -> Column:
    return (F.octet_length(text) > MAX_REVIEW_CHARS) & (F.length(text) > MAX_REVIEW_CHARS)


def exact_key(text: Column) -> Column:
    """Unlike a row's `key`, it tells apart texts whose white space, and so offsets, differ."""
    return F.substring(F.unhex(F.sha2(text, 256)), 1, KEY_BYTES)


def _stored_form(texts: pa.Array, said_languages: pa.Array) -> pa.Array:
    # The apostrophe that kept a spreadsheet from running our own output is no part of the text.
    plain = plain_text(unguarded(texts))
    lines = on_one_line(plain)
    keys = review_keys(lines)
    plain = pc.if_else(pc.equal(lines, ""), "", pc.utf8_trim(plain, " \t\n\r\xa0"))
    is_unsaid = said_languages.is_null()
    found = detect_languages(plain.filter(is_unsaid))
    languages = pc.replace_with_mask(said_languages, is_unsaid, found)
    columns = [plain, pa.array(keys, pa.binary()), languages, pa.array(holds_others_words(plain))]
    return pa.StructArray.from_arrays(columns, fields=_STORED)
