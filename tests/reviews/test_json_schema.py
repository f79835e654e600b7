import json

import pytest

from sdams_spark.reviews.formats.json_schema import schema_by_arrow, schema_by_spark
from sdams_spark.tables.files import File
from tests.reviews.reading import saved

FIRST = {"text": "a" * 999, "day": "2026-01-02", "n": 1, "later": None, "none": {}, "tags": []}


def by_arrow(folder, last_line):
    path = saved(folder, "a.jsonl", f"{json.dumps(FIRST)}\n" * 600 + last_line)
    return schema_by_arrow([File(f"file:{path}", path.stat().st_size)])


def test_arrow_finds_what_spark_finds_however_late_it_comes(spark, tmp_path):
    last = json.dumps({"n": 4.5, "later": {"b": True, "B": [2]}, "Title": "é", "tags": [{"x": 1}]})
    records = spark.createDataFrame([(json.dumps(FIRST),), (last,)], "value string")
    assert by_arrow(tmp_path, last) == schema_by_spark(records, "f")


@pytest.mark.parametrize(
    "line",
    [
        '{"n": "five"}',
        '{"text": "cut',
        "[1]",
        '{"b":' + "[" * 100_000 + "]" * 100_000 + "}",
        f'{{"id": {2**64 - 1}}}',
        '{"a":' * 40 + "1" + "}" * 40,
        json.dumps(dict.fromkeys(range(6000), 1)),
    ],
    ids=lambda line: line[:12],
)
def test_anything_irregular_is_left_to_spark(tmp_path, line):
    assert by_arrow(tmp_path, line) is None
