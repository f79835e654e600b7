import gzip

import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.tables.columns import choose_columns
from sdams_spark.tables.encodings import fitting_encodings
from sdams_spark.tables.files import File
from tests.reviews.reading import audited, saved, workbook, zipped

ROWS = "".join(f"review {number},1\n" for number in range(3000))


REFUSED = {
    "empty.csv": ("", "is empty"),
    "blank.jsonl": ("\n \n", "is empty"),
    "header.csv": ("text,label\n", "no rows"),
    "cut.csv.gz": (gzip.compress(f"text,label\n{ROWS}".encode())[:-900], "not a whole gzip"),
    "book.xlsx": (zipped({"a.csv": "text"}), "cannot be read as a workbook"),
    "two.xlsx": (workbook(A=[["text"], ["a"]], B=[["Review"], ["b"]]), "'A', 'B'.*--sheet 'A'"),
    "cut.zip": (zipped({"a.csv": f"text,label\n{ROWS}"})[:-900], "damaged"),
    "two.zip": (zipped({"a.csv": "text\na", "b.csv": "id\n1"}), "'a.csv', 'b.csv'.*two.zip/a.csv"),
    "quote.zip": (zipped({"a.csv": f'label,text\n1,"never closed\n{ROWS}'}), "never closed"),
    "a.tar": ("ustar", "Unpack"),
    "lists.json": ('{"new": [{"text": "a"}], "old": [{"text": "b"}]}', "'new', 'old'.*--records"),
    "stars.csv": ("text,stars\n,5\n,4\n", "None of .* has text in 'text'"),
    "blanks.csv": ("id,text\n1,fine\n" + "2,\n" * 3, "3 no text.*--max-bad-share 0.76"),
    "survey.csv": ("id,Q1\n1,It was a fine stay\n", "--text-column 'Q1'"),
    "unnamed.csv": ("id,,Q1\n1,It was a very fine stay,All was well\n", "--text-column 'Q1'"),
    "cut.parquet": (b"PAR1 and no more", "not a whole Parquet"),
    "latin.csv": ("text\n" + "café\n" * 9, "--encoding windows-1252, which reads 'café'"),
    "wide.csv": ("text,label\nfine,1\n".encode("utf-16-le"), "--encoding utf-16-le"),
    "open quote.csv": (f'label,text\n1,"never closed\n{ROWS}', "never closed"),
    "commas.csv": ("text,label\n" + "fine, really,1\n" * 9, "9 malformed"),
    "cut.json": ('[{"text": "a"}, {"text": ', "not a valid JSON array"),
    "deep.jsonl": ('{"text": "a", "b": ' + "[" * 100_000 + "]" * 100_000 + "}", "levels deep"),
    "ten.csv": ("text,rating\na,1\nb,5\nc,9\nd,10\n", "--rating-scale 1 10, or --net-promoter"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(spark, tmp_path, name):
    content, cause = REFUSED[name]
    path = saved(tmp_path, name, content.encode("latin-1") if isinstance(content, str) else content)
    with pytest.raises(InputError, match=cause):
        audited(spark, path)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("mac-roman", "Le café était très bon, mais ça coûte cher à Noël."),
        ("windows-1251", "Очень хороший отель, но завтрак был холодным."),
        ("cp932", "部屋はとてもきれいでしたが、朝食は冷たかったです。"),
        ("windows-1252", "It’s a nice café – the crème brûlée is “superb”."),
    ],
)
def test_the_advised_encodings_work_and_one_is_right(tmp_path, encoding, text):
    content = f"text\n{text}\n".encode(encoding)
    for stated in ("UTF-8", "ascii"):
        file = File(f"file:{saved(tmp_path, 'a.csv', content)}", len(content), b"", stated)
        advised = fitting_encodings([file])
        assert text in [content.decode(name).split("\n")[1] for name in advised]


def test_text_that_was_saved_damaged_gets_no_encoding(spark, tmp_path):
    with pytest.raises(InputError, match=r"UTF-8\. It seems that the text was damaged"):
        audited(spark, saved(tmp_path, "a.csv", "text\n" + "caf\ufffd\n" * 9))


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
        (
            "node.body,node.title,node.rating,reply.body,product.title",
            "node.body,node.title,node.rating",
        ),
        ("Q1,Q2,Q3,Q1 > Title,Q2 > Comments,Q3 > Rating", "Q2 > Comments,Q3 > Rating"),
        ("text,text.length,attributes.body,stars", "text,stars"),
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
        ("body,score,subreddit", "no column.*--label-column"),
        ("text,id", "no column.*--label-column"),
    ],
)
def test_unclear_columns_are_listed_with_the_flag(header, message):
    with pytest.raises(InputError, match=message):
        choose_columns(header.split(","), ReadOptions(), "f", True)
