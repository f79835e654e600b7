"""JSON: a record a line, an array of them, or records under a key."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO, Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError, listed
from sdams_spark.reviews.files.contents import head_frame, read_lines, scan
from sdams_spark.reviews.formats.json_schema import schema_by_arrow, schema_by_spark
from sdams_spark.reviews.table import Table, bounded_record
from sdams_spark.settings.inputs import Input, ReadOptions
from sdams_spark.tables.columns import QUESTION_FIELD, SPEAKER_FIELD, names_a_text_column
from sdams_spark.tables.files import HEAD_BYTES, HEAD_LINES, File
from sdams_spark.text.transcripts import is_agent

MAX_WHOLE_CHARS = 200_000_000
_MAX_KEY_DEPTH = 6
_PARTS = re.compile(r"(?i)(messages|parts|answers|turns|transcript|utterances|threads?)$")
_REVIEWS = re.compile(r"(?i)(reviews|data|items|results|records|edges|hits|entry|entries)$")
_OF_A_TICKET = {"subject", "priority", "assignee", "assignee_id", "requester", "requester_id"}
_VISIBLE = re.compile(r"[^\s\ufeff\x1a]")
_FIRST_RECORDS = 20
_CORRUPT = "\ufffecorrupt"


def read_json(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    by_line: list[File] = []
    whole: list[File] = []
    for file in files:
        (by_line if _has_a_record_a_line(file, source) else whole).append(file)
    tables = []
    if by_line:
        lines = read_lines(spark, by_line)
        head = head_frame(spark, (line for file in by_line for line in file.lines), pa.string())
        tables.append(_parsed("jsonl", lines, head, by_line[0].name, schema_by_arrow(by_line)))
    if whole:
        records = scan(spark, whole, partial(_split_document, source, None), pa.string())
        start = partial(_split_document, source, HEAD_LINES)
        head = scan(spark, whole[:_FIRST_RECORDS], start, pa.string())
        tables.append(_parsed("json", records, head, whole[0].name))
    return tables


def _has_a_record_a_line(file: File, source: Input) -> bool:
    """Whether it is JSON Lines with a review on each line, as its first lines show."""
    first, *others = file.lines
    if source.records is not None or first.lstrip().startswith("["):
        return False
    if objects := list(islice(_first_objects(file), _FIRST_RECORDS)):
        return _key_of_records(objects, source, file.name) is None
    if any(line.lstrip().startswith('"') for line in others) or first.rstrip().endswith(("{", "[")):
        return False
    # A line too long to look at is a document, if the file is small enough for one.
    return bool(others) or len(file.start) < HEAD_BYTES or file.size > MAX_WHOLE_CHARS


def _first_objects(file: File) -> Iterator[dict[str, Any]]:
    for line in file.lines:
        if line.rstrip().endswith(("{", "[")):  # What follows is part of a larger document.
            return
        with suppress(ValueError, RecursionError):
            if isinstance(found := json.loads(line), dict):
                yield found


def _split_document(
    source: Input, most: int | None, file: File, content: IO[bytes]
) -> Iterator[str]:
    if len(text := file.as_text(content).read(MAX_WHOLE_CHARS + 1)) > MAX_WHOLE_CHARS:
        raise InputError(
            f"'{file.name}' can only be read in one piece, and has over {MAX_WHOLE_CHARS:,} "
            "characters. Save it as JSON Lines, with a review on each line."
        )
    return map(json.dumps, _records_in(text, source, file.name)[:most])


def _parsed(
    format: str, records: DataFrame, head: DataFrame, file: str, schema: T.StructType | None = None
) -> Table:
    # Spark's own JSON reader would drop a record for one bad byte, and has no limit on size.
    schema = schema or schema_by_spark(records.select(bounded_record().alias("value")), file)
    record = F.from_json(
        bounded_record(),
        T.StructType([*schema, T.StructField(_CORRUPT, T.StringType())]),
        {"columnNameOfCorruptRecord": _CORRUPT},
    )
    records, head = records.withColumn("record", record), head.withColumn("record", record)
    record = F.col("record")
    is_corrupt = record.isNull() | record[_CORRUPT].isNotNull()
    columns = [(name, record[name]) for name in schema.names]
    return Table.of_records(format, records, columns, is_corrupt, head)


def _records_in(text: str, options: ReadOptions, where: str) -> list[Any]:
    """The reviews in a JSON text: its top values, or those under the given or evident key."""
    documents, key = list(_documents(text, where)), options.records
    if key is None and (key := _key_of_records(documents, options, where)) is None:
        return documents
    lists = _lists(documents)
    for found in [key] if key in lists else (each for each in lists if each.lower() == key.lower()):
        return lists[found]
    if not lists:
        raise InputError(f"'{where}' has no list of records under any key. Leave out --records.")
    raise InputError(f"'{where}' has no records under {key!r}, but under {listed(lists)}.")


def _key_of_records(documents: Sequence[Any], options: ReadOptions, where: str) -> str | None:
    """The dotted key of the list that holds the reviews, or None if the documents are they."""
    is_lone = len(documents) == 1
    if not is_lone and _have_text(documents, options):
        return None
    lists = _lists(documents)
    keys = [key for key, records in lists.items() if _have_text(records, options)]
    # Replies lie inside reviews.
    keys = [key for key in keys if not any(key.startswith(f"{outer}.") for outer in keys)]
    # A conversation is one review, and so is a response to a survey.
    for key in keys:
        holder = max((each for each in lists if key.startswith(f"{each}.")), key=len, default=None)
        holders = lists.get(holder or "", documents)
        if (holder or not is_lone) and _are_parts(key, lists[key], holders):
            return holder
    if not keys and is_lone and not _have_text(documents, options):
        outermost = [key for key in lists if not any(key.startswith(f"{o}.") for o in lists)]
        keys = [key for key in outermost if lists[key]] or outermost[:1]  # A last page is empty.
    if len(keys) > 1:
        raise InputError(
            f"'{where}' has several lists that could be the reviews: {listed(keys)}. "
            f"Choose one, as in --records {keys[0]!r}."
        )
    return keys[0] if keys else None


def _are_parts(key: str, elements: Sequence[Any], holders: Sequence[Any]) -> bool:
    """Whether a list inside each of several records holds their messages or answers."""
    if _REVIEWS.search(key):
        return False
    strings = (each for element in elements[:1000] for each in _strings(element))
    return (
        bool(_PARTS.search(key))
        or any(isinstance(each, dict) and each.keys() & _OF_A_TICKET for each in holders)
        or any(
            (re.match("(?i)question|field", name) and QUESTION_FIELD.fullmatch(name))
            or (SPEAKER_FIELD.search(name) and is_agent(value) and len(value.split()) == 1)
            for name, value in strings
        )
    )


def _documents(text: str, where: str) -> Iterator[Any]:
    """Each value in the text, and each element of one that is an array."""
    decoder, end = json.JSONDecoder(strict=False), 0
    while start := _VISIBLE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except RecursionError as error:
            raise InputError(f"'{where}' has JSON that is nested too many levels deep.") from error
        except ValueError as error:
            kind = "a valid JSON array" if start[0] == "[" else "valid JSON"
            raise InputError(
                f"'{where}' is not {kind} ({error}). Check that it is whole."
            ) from error
        yield from value if isinstance(value, list) else [value]


def _lists(objects: Sequence[Any], depth: int = 1) -> dict[str, list[Any]]:
    """The lists of objects inside these, joined by their dotted keys."""
    lists: dict[str, list[Any]] = {}
    inner = defaultdict(list)
    for key, value in (item for each in objects if isinstance(each, dict) for item in each.items()):
        if isinstance(value, dict):
            inner[key].append(value)
        elif isinstance(value, list) and (not value or any(isinstance(v, dict) for v in value)):
            lists.setdefault(key, []).extend(value)
            inner[key] += value
    for key, values in inner.items() if depth < _MAX_KEY_DEPTH else ():
        lists |= {f"{key}.{under}": each for under, each in _lists(values, depth + 1).items()}
    return lists


def _have_text(records: Sequence[Any], options: ReadOptions) -> bool:
    keys = {key for each in records for key, _ in _strings(each)}
    return names_a_text_column(list(keys), options)


def _strings(record: Any, depth: int = 1) -> Iterator[tuple[str, str]]:
    """Each dotted key that has a string, and that string. Lists are not entered."""
    for key, value in record.items() if isinstance(record, dict) and depth < _MAX_KEY_DEPTH else ():
        if isinstance(value, str):
            yield key, value
        yield from ((f"{key}.{inner}", text) for inner, text in _strings(value, depth + 1))
