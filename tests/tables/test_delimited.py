import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.tables.delimited import find_dialect
from sdams_spark.tables.files import File

CELLS = st.text("ab ,;\t|\"'\\\n\ré\0", max_size=8)


def parsed(text, encoding="UTF-8", quoting=None):
    file = File("a.csv", 0, content := text.encode(encoding), encoding)
    dialect = find_dialect(file, lambda names: "text" in names, quoting)
    return list(dialect.rows(file, io.BytesIO(content)))


@given(
    st.lists(st.lists(CELLS, min_size=2, max_size=2)),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["UTF-8", "utf-16", "utf-8-sig", "cp1252"]),
)
def test_what_is_written_comes_back(rows, separator, end, encoding):
    file = io.StringIO()
    rows = [["id", "text"], *rows]
    csv.writer(file, delimiter=separator, lineterminator=end, quoting=csv.QUOTE_ALL).writerows(rows)
    assert parsed(file.getvalue(), encoding) == rows


@pytest.mark.parametrize(
    ("line", "quoting", "cell"),
    [
        ("1,one\rtwo", None, "one\rtwo"),
        ("1,one\rtwo\r\n", None, "one\rtwo"),
        ('1,a 5" nail', None, 'a 5" nail'),
        (r'1,"\"C:\new\" \\"', "backslash", '"C:\\new" \\'),
        ('"1" ,"a ""nail"" , bent"  \r\n', None, 'a "nail" , bent'),
        ('1,"open', "none", '"open'),
    ],
)
def test_odd_characters_stay_text(line, quoting, cell):
    assert parsed(f"id,text\n{line}", quoting=quoting)[1:] == [["1", cell]]
