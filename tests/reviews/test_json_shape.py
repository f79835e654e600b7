import pytest

from sdams_spark.reviews.formats.json_records import _infer_schema
from sdams_spark.reviews.formats.json_shape import regular_schema
from sdams_spark.tables.files import File
from tests.reviews.reading import saved

REGULAR = [
    '{"text": "a", "id": 1, "stars": 5.0, "none": null, "empty": {}, "tags": [], "ok": true}',
    '{"text": "b", "stars": 4.5, "user": {"name": null}, "votes": [1, 2], "Text": "c"}',
    '{"title": "late", "user": {"name": "x", "of": [{"n": NaN}]}, "day": "2026-01-31"}',
]


def schema_of(folder, lines):
    path = saved(folder, "a.jsonl", "\r\n\n".join(lines))
    return regular_schema([File(f"file:{path}", path.stat().st_size)])


def test_it_finds_what_sparks_pass_over_the_records_finds(spark, tmp_path):
    records = spark.createDataFrame([(line,) for line in REGULAR], "value string")
    assert schema_of(tmp_path, REGULAR) == _infer_schema(records, "a.jsonl")


@pytest.mark.parametrize(
    "odd",
    ['{"id": "x"}', '{"id": 1.5}', f'{{"id": {2**64}}}', '{"user": []}', "{", "[1]", "[" * 9999],
)
def test_anything_irregular_is_left_to_spark(tmp_path, odd):
    assert schema_of(tmp_path, [*REGULAR, odd]) is None
