import csv
import gzip
import io
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.readings import open_inputs
from sdams_spark.reviews.summary import describe_rows
from sdams_spark.settings.inputs import Input
from tests.reviews.reading import audited, read, saved, workbook, zipped

CLEAN = [('Très "good", really', 1), ("Bad; very bad", 0)]
CSV = 'text,label\n"Très ""good"", really",1\nBad; very bad,0\n'
JSONL = "".join(json.dumps({"text": t, "label": y}, ensure_ascii=False) + "\n" for t, y in CLEAN)
BLITZER = "".join(
    f"<review>\n<rating>\n{1 + 4 * y}.0\n</rating>\n<review_text>\n{t}\n</review_text>\n</review>\n"
    for t, y in CLEAN
)
RECORDS = [
    {"review": text, "voted_up": bool(label), "replies": [{"text": "Thanks"}]}
    for text, label in CLEAN
]
ENTRIES = [
    {"content": {"label": text}, "im:rating": {"label": str(1 + 4 * y)}, "app": {"title": "Ours"}}
    for text, y in CLEAN
]
SHEET = [["Comment", "Liked"], *CLEAN]
QUIRKS = {
    "marked.csv": (CSV.encode("utf-16"), {}),
    "titled.csv": (
        "\ufeffOur reviews\r\nExported: today,by us,in full\r\n,\r\n" + CSV,
        {"header_row": 4},
    ),
    "declared.csv": (
        "sep=|\nReport|\n\n" + CSV.replace(",1", "|1").replace(",0", "|0").replace(",l", "|l"),
        {},
    ),
    "survey.csv": (
        CSV.replace("text,label\n", 'Q2,Q1\n"Why,\nplease?",How likely?\n"{""ImportId"":""a""}",\n')
        .replace(",1", ",9")
        .replace(",0", ",6"),
        {"text_column": "q2", "rating_column": "Q1", "net_promoter": True},
    ),
    "book.xlsx": (
        workbook(Notes=[["Read me"]], Data=[[None, "Report"], [], *([None, *r] for r in SHEET)]),
        {},
    ),
    "book.csv": (workbook(Old=[["text"], ["x"]], New=SHEET), {"sheet": "new"}),
    "kaggle.zip": (
        zipped({"a/b.csv": "Title\n" + CSV, "README.txt": "Hi", "__MACOSX/._b.csv": "\0"}),
        {},
    ),
    "dotted.zip": (zipped({"./licensed_stores.csv": CSV, "./LICENSE.txt": "Free"}), {}),
    "japan.csv": (CSV.encode("euc_jp"), {"encoding": "euc-jp"}),
    "comment box.csv": (
        'Id,How was it?,\n,Response,Comments\n7,5,"Très ""good"", really"\n8,1,Bad; very bad\n',
        {"rating_column": "How was it?"},
    ),
    "connect.json": (
        json.dumps({"data": [{"attributes": {"body": t, "rating": 1 + 4 * y}} for t, y in CLEAN]}),
        {},
    ),
    "feed.json": (json.dumps({"feed": {"title": {"label": "Reviews"}, "entry": ENTRIES}}), {}),
    "nested.jsonl": (
        "\n".join(json.dumps({"a": {"b.c": {"d": t}, "e": y}}) for t, y in CLEAN),
        {"text_column": "a.b.c.d", "label_column": "A.e"},
    ),
    "lines.zip": (zipped({"a.jsonl": JSONL.encode("utf-16")}), {}),
    "book.zip": (zipped({"a.xlsx": workbook(Data=SHEET)}), {}),
    "api.json": (json.dumps({"ok": 1, "tags": [{"id": 1}], "reviews": RECORDS}), {}),
    "indented.json": (json.dumps({"data": {"items": RECORDS}}, indent=1), {}),
    "pages.jsonl": (
        "\n".join(json.dumps({"reviews": page}) for page in (RECORDS[:1], RECORDS[1:], [])),
        {},
    ),
    "chosen.json": (json.dumps({"old": [{"text": "x"}], "new": RECORDS}), {"records": "new"}),
    "a & b [1].csv": ("\ufeff" + CSV.replace("\n", "\r\n"), {}),
    "mixed ends.csv": ('\r\ntext,label\r\n"Très ""good"", really",1\nBad; very bad,0\r\n', {}),
    "joined.csv": (CSV.replace("\nBad", "\n" + CSV.partition("\n")[0] + "\nBad"), {}),
    "old mac.csv": (CSV.replace("\n", "\r"), {}),
    "blank rows.csv": ("\n" + CSV.replace("\nBad", "\n\n,\nBad") + "\n\n", {}),
    "semicolons.csv": (
        ';Review Text;LABEL\n0;"Très ""good"", really";pos\n1;"Bad; very bad";neg\n',
        {},
    ),
    "dots.csv": (
        'reviews.text,reviews.rating\n"Très ""good"", really","4,5"\nBad; very bad,1.0 out of 5 stars',
        {},
    ),
    "backslash.csv": (CSV.replace('""', '\\"'), {"quoting": "backslash"}),
    "headless.csv": (CSV.partition("\n")[2], {"column_names": ["text", "label"]}),
    "zipped.csv.gz": (gzip.compress(CSV.encode()), {}),
    "windows.csv": (CSV.encode("cp1252"), {"encoding": "windows-1252"}),
    "wide.csv": (CSV.encode("utf-16"), {"encoding": "utf-16"}),
    "amazon.tsv": ('star_rating\treview_body\n5\tTrès "good", really\n1\tBad; very bad\n', {}),
    "lines.json": ("\ufeff" + JSONL.replace("\n", "\r\n\r\n"), {}),
    "latin.jsonl": (JSONL.encode("latin-1"), {"encoding": "latin-1"}),
    "wide.jsonl": (JSONL.encode("utf-16"), {"encoding": "utf-16"}),
    "python.jsonl": (JSONL.replace("1}", '1, "n": 3}').replace("0}", '0, "n": NaN}'), {}),
    "cases.jsonl": (JSONL.replace("}", ', "style": {"Size": 1, "size": 2}}'), {}),
    "array.json": (json.dumps([{"Text": t, "Label": bool(y)} for t, y in CLEAN], indent=2), {}),
    "positive.review": (BLITZER, {}),
    "train.ft.txt": (
        "".join(f"__label__{y + 1} {t}\n" for t, y in CLEAN),
        {"positive": ["2"], "negative": ["1"]},
    ),
}


@pytest.mark.parametrize("name", QUIRKS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(spark, tmp_path, name):
    content, options = QUIRKS[name]
    assert read(spark, saved(tmp_path, name, content), **options)[0] == CLEAN


def test_a_review_may_be_the_name_of_its_only_column(spark, tmp_path):
    path = saved(tmp_path, "one.csv", "review\nfine\nreview\n")
    assert [text for text, _ in read(spark, path)[0]] == ["fine", "review"]


def test_a_folder_or_glob_may_mix_column_orders_and_formats(spark, tmp_path):
    saved(tmp_path, "a.csv", "text,label\none,1\n")
    saved(tmp_path, "b +%20.csv", "label,text\n0,two\n")
    saved(tmp_path, "c.csv", "text,label\nthree,1\n")
    saved(tmp_path, "dt=1/d.jsonl", '{"text": "four", "label": 0}')
    saved(tmp_path, "_SUCCESS", "")
    assert sorted(read(spark, tmp_path)[0]) == [("four", 0), ("one", 1), ("three", 1), ("two", 0)]
    assert sorted(read(spark, tmp_path / "[ab]*.csv")[0]) == [("one", 1), ("two", 0)]


def test_a_path_may_reach_into_an_archive(spark, tmp_path):
    path = saved(tmp_path, "a.zip", zipped({"train.csv": CSV, "ids.csv": "id\n1"}))
    assert read(spark, path / "tr*.csv")[0] == CLEAN
    members = {"citation_hotel.csv": CSV, "inn.csv": CSV, "CITATION.txt": "Us"}
    assert read(spark, saved(tmp_path, "b.zip", zipped(members)))[0] == CLEAN * 2


def test_the_unpacked_size_is_limited(spark, tmp_path):
    content = bytearray(zipped({"xl/workbook.xml": "<workbook/>"}))
    size_in_directory = content.rindex(b"PK\1\2") + 24
    content[size_in_directory : size_in_directory + 4] = (2_000_000_001).to_bytes(4, "little")
    with pytest.raises(InputError, match="the limit is 500,000,000"):
        audited(spark, saved(tmp_path, "a.xlsx", bytes(content)))
    with pytest.raises(InputError, match="the limit is 2,000,000,000"):
        audited(spark, saved(tmp_path, "a.zip", bytes(content).replace(b"xl/", b"my/")))


def test_text_columns_are_joined_and_ratings_alone_are_counted(spark, tmp_path):
    path = saved(tmp_path, "a.csv", "Good,Bad,stars\nQuiet,Small,4\n ,Dirty,1\n" + ",,5\n" * 6)
    found, (counts,) = read(spark, path, text_column=["good", "bad"])
    assert found == [("Quiet. Small", 1), ("Dirty", 0)]
    assert describe_rows(counts) == "8 (1 positive, 1 negative, 0 unlabeled, 6 set aside)"
    (counts,), _ = audited(spark, path, labeled=False, text_column="bad")
    assert counts.set_aside == {"no text": 6}


def test_partition_folders_of_parquet_become_columns(spark, tmp_path):
    pq.write_to_dataset(pa.table({"text": ["a", "b"], "label": [1, 0]}), tmp_path, ["label"])
    assert sorted(read(spark, tmp_path)[0]) == [("a", 1), ("b", 0)]


def test_a_catalog_table(spark):
    spark.createDataFrame(CLEAN, "text string, label int").createOrReplaceTempView("some_reviews")
    assert read(spark, "some_reviews", format="table")[0] == CLEAN


def test_titles_markup_and_rows_set_aside(spark, tmp_path):
    rows = [{"summary": "Fine", "reviewText": "Salt &amp; pepper<b>ok", "overall": 5}] * 20
    rows += [{"overall": 3, "reviewText": "Dieses Gerät funktioniert überhaupt nicht. " * 3}]
    rows += [{"overall": 1}, {"overall": "?", "reviewText": "word " * 20_000}]
    path = saved(tmp_path, "a.jsonl", "\n".join([*map(json.dumps, rows), '{"reviewText": "cut']))
    found, (counts,) = read(spark, path)
    assert found[0] == ("Fine. Salt & pepper ok", 1) and len(found[-1][0]) < 50_001
    assert counts.columns == {"text": "reviewText", "title": "summary", "rating": "overall"}
    assert counts.set_aside == {"no text": 1, "malformed": 1}
    assert counts.rows == 24 == len(found) + sum(counts.set_aside.values())
    assert (counts.stray_labels, counts.cut) == (1, 1)
    assert read(spark, path, use_title=False)[0][0] == ("Salt & pepper ok", 1)


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [("a.txt", b"", b"%b\n"), ("a.csv", b"text\n", b"%b\n"), ("a.jsonl", b"", b'{"text":"%b"}\n')],
)
def test_a_few_bad_bytes_are_replaced_and_counted(spark, tmp_path, name, header, line):
    content = header + line % b"fine" * 200 + line % b"caf\xe9"
    found, (counts,) = read(spark, saved(tmp_path, name, content))
    assert counts.undecodable == 1 and found[-1] == ("caf\ufffd", None)


def test_keys_and_types_that_come_late_are_kept(spark, tmp_path):
    lines = '{"text": "a", "id": 1}\n' * 200 + '{"text": "b", "id": "007", "new": 1}'
    source = Input(path=str(saved(tmp_path, "a.jsonl", lines)), domain="d")
    (reading,) = open_inputs(spark, [source], False)
    assert reading.table.names == ["id", "new", "text"]
    assert reading.table.rows.tail(1)[0][:3] == ("007", 1, "b")


def test_a_huge_line_is_set_aside(spark, tmp_path):
    content = JSONL * 10 + json.dumps({"text": "x" * 50_000_000, "label": 1})
    (counts,), _ = audited(spark, saved(tmp_path, "a.jsonl", content))
    assert counts.set_aside == {"too large": 1}


def delimited(texts, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([("id", "text"), *enumerate(texts)])
    return file.getvalue()


WRITERS = {
    "a.csv": delimited,
    "b.csv": lambda texts: delimited(
        texts, delimiter=";", quoting=csv.QUOTE_ALL, lineterminator="\n"
    ),
    "a.tsv": lambda texts: delimited(texts, delimiter="\t"),
    "a.jsonl": lambda texts: "\n".join(json.dumps({"text": text}) for text in texts),
    "a.json": lambda texts: json.dumps([{"text": text} for text in texts], ensure_ascii=False),
    "a.review": lambda texts: "".join(
        f"<review>\n<review_text>\n{t}\n</review_text>\n</review>\n" for t in texts
    ),
    "a.ft": lambda texts: "\n".join(f"__label__1 {text}" for text in texts),
    "a.txt": lambda texts: "\n".join(texts),
    "a.zip": lambda texts: zipped({"a.csv": delimited(texts)}),
    "a.xlsx": lambda texts: workbook(Data=[["text"], *([text] for text in texts)]),
    "a.parquet": None,
}


@pytest.mark.parametrize("name", WRITERS)
def test_arbitrary_reviews_come_back_unchanged(spark, tmp_path, name):
    rng = random.Random(name)
    pieces = [*"ab \"',;|\\#&<>{}é😀\u2028\x07", '""', '\\"', "null", "\\N", "  "]
    pieces += [] if name in ("a.ft", "a.txt") else ["\n", "\t", "\n\n"]
    texts = [
        "".join(
            [
                *rng.choices(pieces, k=rng.randrange(8)),
                "x",
                *rng.choices(pieces, k=rng.randrange(8)),
            ]
        )
        for _ in range(400)
    ]
    if name == "a.review":
        texts = [text.strip("\n") for text in texts]
    if WRITERS[name]:
        saved(tmp_path, name, WRITERS[name](texts))
    else:
        pq.write_table(pa.table({"text": texts}), tmp_path / name)
    (reading,) = open_inputs(spark, [Input(path=str(tmp_path / name), domain="d")], labeled=False)
    assert [text for (text,) in reading.table.rows.select(reading.text).collect()] == texts
