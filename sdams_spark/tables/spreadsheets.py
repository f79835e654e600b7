"""Arrow tables as files that a person opens. In them, users' text is never taken for a formula."""

import io
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

MAX_CELL_CHARS = 32_767
"""Excel holds no more in a cell."""

# Python, Java and Arrow all read these patterns alike.
_SIGNS = "=@\uff1d\uff0b\uff0d\uff20"
FORMULA = rf"^'*(\s*[{_SIGNS}+\-]|[\t\r])"
"""Text that gets an apostrophe. So does such text that has one, or it could not be told apart."""
_NO_BULLET = r"[^ ;\r\n]| +\d| [^;\r\n]*[(|\[\\]"
"""After + or -. An item of a list, such as "- the lid", calls nothing and is left alone."""
INNER_FORMULA = rf"""([;\r\n])('*[ \t"]*(?:[{_SIGNS}]|[+\-](?:{_NO_BULLET})))"""
"""Where Excel splits at semicolons it ignores our quotes, so a formula could start here."""
NUMBER = r"^[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?$"

_EXACT_NUMBER = r"^(0|-?[1-9]\d{0,10})(\.\d{0,3}[1-9])?$"
_LONG_NUMBER = 10**11


def as_csv(table: pa.Table, for_excel: bool = False, header: bool = True) -> bytes:
    """UTF-8, with every text quoted. `for_excel` adds a byte-order mark if Excel would need it."""
    sink = pa.BufferOutputStream()
    if header:
        names = guarded_names(table.column_names)
        sink.write(f"{','.join(map(_header_cell, names))}\n".encode())
    columns = [_guarded(each) if _is_text(each) else each for each in table.columns]
    csv.write_csv(
        pa.table(columns, table.column_names), sink, csv.WriteOptions(include_header=False)
    )
    content = sink.getvalue().to_pybytes()
    return "\ufeff".encode() + content if for_excel and not content.isascii() else content


def as_xlsx(table: pa.Table) -> bytes:
    """One sheet. A text is cut to `MAX_CELL_CHARS`, and a column of plain numbers is numeric."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    options = {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    with Workbook(file, options) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.add_write_handler(str, write_text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), table.num_columns - 1)
        sheet.write_row(0, 0, table.column_names, bold)
        columns = [_for_cells(each) for each in table.columns]
        styles = [book.add_format({"num_format": _number_format(each)}) for each in columns]
        for index, column in enumerate(columns):
            longest = pc.max(pc.utf8_length(column)).as_py() if _is_text(column) else 18
            sheet.set_column(index, index, min(max(longest or 0, 18), 80))
        row = 0
        for batch in pa.table(columns, table.column_names).to_batches(1000):
            for cells in zip(*(each.to_pylist() for each in batch.columns), strict=True):
                row += 1
                for index, cell in enumerate(cells):
                    if cell is not None:
                        sheet.write(row, index, cell, styles[index])
    return file.getvalue()


def guarded_names(names: Sequence[str]) -> list[str]:
    return _guarded(pa.array(names, pa.string())).to_pylist()


def unguarded(texts: pa.Array) -> pa.Array:
    """Without the apostrophes that our CSV adds."""
    texts = pc.replace_substring_regex(texts, INNER_FORMULA.replace(")(", ")'("), r"\1\2")
    return pc.replace_substring_regex(texts, f"^'({FORMULA[1:]})", r"\1")


def _is_text(column: pa.ChunkedArray) -> bool:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return kind in (pa.string(), pa.large_string())


def _guarded(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    texts = texts.cast(pa.string())
    is_number = pc.match_substring_regex(texts, NUMBER)
    is_formula = pc.and_not(pc.match_substring_regex(texts, FORMULA), is_number)
    texts = pc.replace_substring_regex(texts, INNER_FORMULA, r"\1'\2")
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", texts, ""), texts)


def _header_cell(name: str) -> str:
    return name if name.isidentifier() else '"' + name.replace('"', '""') + '"'


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> int:
    # XlsxWriter would take this for its own XML.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    return sheet.write_string(row, column, text, style)


def _for_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Excel keeps 15 digits, so long ids go as text. So does "007"."""
    if pa.types.is_decimal(column.type):
        numbers = column.to_pylist()
        if any(number and abs(number) >= _LONG_NUMBER for number in numbers):
            digits = pa.chunked_array([[n if n is None else f"{n:f}" for n in numbers]])
            return pc.replace_substring_regex(digits, r"\.0*$|(\.\d*[1-9])0+$", r"\1")
    if _is_text(column) or pa.types.is_integer(column.type):
        column = column.cast(pa.string())
        if pc.all(pc.match_substring_regex(column, _EXACT_NUMBER)).as_py():
            return column.cast(pa.float64())
    return column


def _number_format(column: pa.ChunkedArray) -> str:
    if pa.types.is_timestamp(column.type):
        return "yyyy-mm-dd hh:mm:ss"
    return "yyyy-mm-dd" if pa.types.is_date(column.type) else "General"
