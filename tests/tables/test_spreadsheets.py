import csv
import io
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from sdams_spark.tables.spreadsheets import as_csv, as_xlsx, unguarded


def cells_of(content, separator):
    """As a spreadsheet reads it, which honours a quote only at the start of a cell."""
    lines = io.StringIO(content.decode(), newline="")
    return [cell for row in csv.reader(lines, delimiter=separator) for cell in row]


def is_a_formula(cell):
    """An item of a list is none, unless it has a call or a link."""
    cell = cell.lstrip(" \t")
    is_item = cell[:1] in "+-" and cell[1:2].strip(" ") == "" and not set(cell) & set("(|")
    return cell.startswith(tuple("=+-@＝＋－＠")) and not is_item


@given(st.text("=+-@＝＋－＠;,\t\r\n '\"a(|", min_size=1))
@example("bad;=1+1;x")
@example("first line\n=1+1")
@example("＝1+1")
@example("a\n- cmd|' /C calc'!A0;-1+1")
def test_no_separator_makes_a_formula_and_the_text_comes_back(text):
    content = as_csv(pa.table({"id": [1], f"{text}.": [text], "end": [1]}))
    for separator in ",;":
        # With the wrong separator, the last piece of a text runs into its closing quote.
        cells = (cell.removesuffix('",1') for cell in cells_of(content, separator))
        assert not any(map(is_a_formula, cells))
    assert unguarded(pa.array(cells_of(content, ",")[-2:-1])).to_pylist() == [text]


def test_a_list_stays_as_it_is():
    text = "Cons:\n- the lid\n+ the price"
    assert cells_of(as_csv(pa.table({"text": [text]})), ",") == ["text", text]


@pytest.mark.parametrize(
    ("numbers", "scale", "cells"),
    [
        (["1234567890123456789", "1234567890123456790", "7"], 0, None),
        (["1234567890123456789", "1234567890123456790.5", "0"], 18, None),
        (["12.50", "-3"], 2, [12.5, -3]),
    ],
)
def test_decimals_keep_their_digits_in_a_workbook(numbers, scale, cells):
    column = pa.array([*map(Decimal, numbers), None], pa.decimal128(38, scale))
    book = CalamineWorkbook.from_filelike(io.BytesIO(as_xlsx(pa.table({"id": column}))))
    assert [cell for (cell,) in book.get_sheet_by_index(0).to_python()[1:]] == (cells or numbers)
