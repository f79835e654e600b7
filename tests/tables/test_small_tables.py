import gzip

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.common.errors import InputError
from sdams_spark.tables.small_tables import read_small_table
from sdams_spark.tables.spreadsheets import as_csv, as_xlsx
from tests.reviews.reading import saved, workbook, zipped

WORDS = [
    {"term": "café", "polarity": "positive", "domain": ""},
    {"term": "=(", "polarity": "negative", "domain": ""},
]
SAVED = {
    "clean": ("term,polarity\ncafé,positive\n=(,negative\n", [2, 3]),
    "european": (
        "\ufeffPolarity ;TERM;Note\r\npositive; café;a, b, c, d\r\n;;\r\nnegative;'=(;",
        [2, 4],
    ),
    "titled": ("Our words, by Ann, 2026\n\nterm\tpolarity\ncafé\tpositive\n=(\tnegative", [4, 5]),
    "declared": ("sep=:\nterm:polarity\ncafé:positive\n=(:negative".encode("utf-16"), [3, 4]),
    "workbook": (
        workbook(
            Notes=[["Read me"]],
            Words=[
                [],
                [None, "Words"],
                [None, "Term", "Polarity"],
                [None, "café", "positive"],
                [None, "=(", "negative"],
            ],
        ),
        [4, 5],
    ),
}


def read(path):
    return read_small_table(str(path), ["term", "polarity"], ["domain"])


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_people_save_it(tmp_path, name):
    content, lines = SAVED[name]
    plain = saved(tmp_path, name, content)
    archive = saved(tmp_path, "a.zip", zipped({f"./{name}": content, "README": "Hi"}))
    packed = saved(tmp_path, "a.gz", gzip.compress(plain.read_bytes()))
    for path in (plain, archive, archive / name, packed):
        assert read(path) == list(zip(lines, WORDS, strict=True))


def test_a_stated_encoding_is_used(tmp_path):
    path = saved(tmp_path, "a.csv", "term\ncafé".encode("cp1252"))
    assert read_small_table(str(path), ["term"], [], "cp1252") == [(2, {"term": "café"})]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "needs a header"),
        (b"word,polarity\na,b", "term, polarity.*'word'"),
        (b"term,polarity\ncaf\xe9,positive", "UTF-8"),
        (b"term,polarity\na,b\nc,d,e", "Line 3 .* more cells"),
        (b'term,polarity\n"a,b\nc,d', "Line 2 .* quote"),
        (zipped({"a.csv": "term,polarity", "b.csv": "term,polarity"}), "several tables"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(tmp_path, "words.csv", content))


@given(
    st.lists(st.text("a=+-@'\",;\né1<r>", min_size=1).filter(lambda t: t == t.strip()), min_size=1)
)
def test_written_text_is_no_formula_and_comes_back(tmp_path_factory, terms):
    table = pa.table({"term": terms, "polarity": ["x"] * len(terms)})
    content = as_csv(table, for_excel=True)
    assert not any(start in content for start in (b'\n"=', b'\n"@', b'\n"-a', b'\n"+a'))
    path = saved(tmp_path_factory.getbasetemp(), "written.csv", content)
    assert [row["term"] for _, row in read(path)] == terms


def test_a_written_workbook_keeps_texts_and_long_ids(tmp_path):
    terms, ids = ["=1+1", "007", "{=A1}", "<r><b</r>", "http://a.example"], [2**60 + 1] * 5
    path = saved(tmp_path, "a.xlsx", as_xlsx(pa.table({"term": terms, "polarity": ids})))
    assert [(row["term"], int(row["polarity"])) for _, row in read(path)] == list(
        zip(terms, ids, strict=True)
    )
