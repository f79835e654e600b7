from functools import partial

import pytest

from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.tables.columns import names_a_text_column
from sdams_spark.tables.headers import read_header

BELOW = "/Fine,5,2026-01-02/Poor,1,2026-01-03/Good,4,2026-01-04"


@pytest.mark.parametrize(
    ("rows", "first_name", "before_the_records"),
    [
        ("text,rating,date" + BELOW, "text", 1),
        ("Reviews/From,us//text,rating,date" + BELOW, "text", 4),
        ("Survey 7//Q1,Q2,Q3" + BELOW, "Q1", 3),
        ("Q1,Q2,Q3/Why?,How was it?," + BELOW, "Q1", 2),
        ("Q1,Q2,Q3/Reason,Score given,Start date" + BELOW, "Q1", 2),
        ("Id,How was it?,/,Response,Comments/7,5,Fine/8,1,Poor", "Id", 2),
        ("Id,Which?,/,Lounge,Wifi/7,,Wifi/8,Lounge,", "Id", 2),
        ("My export/review/Fine/Poor", "review", 2),
        # These only look like titles or further headers.
        ("text,rating,date/Fine,No rating,unknown" + BELOW, "text", 1),
        ("text,rating,date/Fine,#VALUE!,#NUM!" + BELOW, "text", 1),
        ("text,price,date/Lovely stay,free,today" + BELOW, "text", 1),
        ("text,rating,date/Lovely stay,rating to follow,last week" + BELOW, "text", 1),
        ("title,kind,date/,Response,2026-01-01" + BELOW, "title", 1),
        ("kind,message/comment,Great app/bug,It crashes", "kind", 1),
        ("review/Fine,really,fine/Poor,very,poor/So,so,so", "review", 1),
    ],
)
def test_the_header_is_found_and_no_review_is_taken_for_one(rows, first_name, before_the_records):
    has_text = partial(names_a_text_column, options=ReadOptions())
    top = read_header([row.split(",") for row in rows.split("/")], has_text, ReadOptions(), "f")
    assert (top.names[0], len(top.rows)) == (first_name, before_the_records)
