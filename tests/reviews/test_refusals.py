import gzip
import io
import zipfile

import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.columns import choose_columns
from sdams_spark.reviews.labels import classify_values
from sdams_spark.settings.inputs import ReadOptions
from tests.reviews.reading import audited, saved

ROWS = "".join(f"review {number},1\n" for number in range(3000))


def zipped():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.csv", "text\nfine")
    return file.getvalue()


REFUSED = {
    "empty.csv": ("", "is empty"),
    "blank.jsonl": ("\n \n", "is empty"),
    "header.csv": ("text,label\n", "no rows"),
    "cut.csv.gz": (gzip.compress(f"text,label\n{ROWS}".encode())[:-900], "not a whole gzip"),
    "book.xlsx": (zipped(), "spreadsheet"),
    "renamed.csv": (zipped(), "spreadsheet"),
    "cut.parquet": (b"PAR1 and no more", "not a whole Parquet"),
    "titled.csv": ("Export of reviews\ntext,label\nfine,1\n", "header must be the first line"),
    "latin.csv": ("text\n" + "café\n" * 9, "--encoding"),
    "wide.csv": ("text,label\nfine,1\n".encode("utf-16"), "--encoding utf-16"),
    "open quote.csv": (f'label,text\n1,"never closed\n{ROWS}', "never closed"),
    "commas.csv": ("text,label\n" + "fine, really,1\n" * 9, "9 malformed"),
    "cut.json": ('[{"text": "a"}, {"text": ', "not a valid JSON array"),
    "deep.jsonl": ('{"text": "a", "b": ' + "[" * 100_000 + "]" * 100_000 + "}", "levels deep"),
    "ten.csv": ("text,rating\na,1\nb,5\nc,9\nd,10\n", "--rating-scale"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(spark, tmp_path, name):
    content, cause = REFUSED[name]
    path = saved(tmp_path, name, content.encode("latin-1") if isinstance(content, str) else content)
    with pytest.raises(InputError, match=cause):
        audited(spark, path)


def test_a_missing_path_or_table(spark, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        audited(spark, tmp_path / "*.csv")
    with pytest.raises(InputError, match="not a table"):
        audited(spark, "nothing_here", format="table")


@pytest.mark.parametrize(
    ("header", "taken"),
    [
        ("reviewerID,reviewText,overall,summary", "reviewText,summary,overall"),
        ("rating,title,text,images,asin", "text,title,rating"),
        ("review_id,stars,useful,text", "text,stars"),
        (",Id,Score,Summary,Text", "Text,Summary,Score"),
        (
            "product_title,star_rating,review_headline,review_body",
            "review_body,review_headline,star_rating",
        ),
        ("Clothing ID,Title,Review Text,Rating,Recommended IND", "Review Text,Title,Rating"),
        (
            "Title,review/score,review/summary,review/text",
            "review/text,review/summary,review/score",
        ),
    ],
)
def test_usual_columns_need_no_flags(header, taken):
    names = header.split(",")
    assert (
        ",".join(choose_columns(names, ReadOptions(), "f", True).describe(names).values()) == taken
    )


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("text,review,label", "'text' and 'review'.*--text-column"),
        ("words,label", "'words', 'label'.*--text-column"),
        ("text,rating,recommended", "'rating' and 'recommended'.*--label-column"),
        ("text,id", "no column.*--label-column"),
    ],
)
def test_unclear_columns_are_listed_with_the_flag(header, message):
    with pytest.raises(InputError, match=message):
        choose_columns(header.split(","), ReadOptions(), "f", True)


def classes(values, is_rating=False, **options):
    found = classify_values(dict.fromkeys(values, 100), is_rating, ReadOptions(**options), "f")
    return "".join({"positive": "+", "negative": "-", "neutral": "0"}[found[v]] for v in values)


@pytest.mark.parametrize(
    "values",
    ["1|0", "+1|-1", "1.0|0.0", "POS|neg", "True|False", " yes|No ", "Recommended|Not Recommended"],
)
def test_labels(values):
    assert classes(values.split("|")) == "+-"


def test_ratings():
    assert (
        classes(["5.0E+00", "4.0", "4,5", "5.0 out of 5 stars", "3", "2/5", "1 star", "NaN"], True)
        == "++++0--0"
    )
    assert classes(["10", "7", "6", "5", "4", "1"], True, rating_scale=(1, 10)) == "++00--"
    assert classes(["2", "1"], positive=["2"], negative=["1"]) == "+-"


@pytest.mark.parametrize("values", ["1|2", "-1|0|1", "1|2|3|4|5", "good|bad"])
def test_other_schemes_are_never_guessed_at(values):
    with pytest.raises(InputError, match="--positive"):
        classes(values.split("|"))
