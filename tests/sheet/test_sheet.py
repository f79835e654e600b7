import zipfile

import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from sdams_spark.common.errors import InputError
from tests.sheet.sheets import read_csv, reviews, write_csv, write_sheet

DRAWN = reviews(
    ["=1+1", "Two\nlines; -one", 'Caf\xe9 "Rose"', "007", *(f"Stay {n}" for n in range(16))]
)
OTHERS = DRAWN[::-1]


def cells(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()


def fill_workbook(path, more=lambda book, sheet: None):
    """As a spreadsheet would save it, with a theme in the first row."""
    grid = cells(path)
    grid[1][grid[0].index("themes")] = "Staff"
    with Workbook(path, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(grid):
            sheet.write_row(at, 0, row)
        more(book, sheet)
    return grid


def test_a_workbook_is_ready_to_fill_in(tmp_path):
    write_sheet(path := tmp_path / "sheet.xlsx", DRAWN)
    header, *rows = cells(path)
    assert [row[0] for row in rows] == [review.text for review in DRAWN]
    assert {cell for row in rows for cell in row[1:5]} == {""}
    assert header[:5] == ["text", "themes", "complaints", "label", "coder"]
    assert [row[-1] for row in rows[4:7]] == ["Staff: How guests were treated", "Rooms", ""]
    parts = zipfile.ZipFile(path)
    xml = parts.read("xl/worksheets/sheet1.xml").decode()
    assert 'state="frozen"' in xml and "<f>" not in xml
    assert 'sqref="D2:D21"><formula1>"positive,negative,neutral"' in xml
    assert b'wrapText="1"' in parts.read("xl/styles.xml")


def test_a_short_sheet_lists_every_theme_and_gains_no_row(tmp_path):
    write_sheet(path := tmp_path / "sheet.csv", DRAWN, 2)
    rows = read_csv(path)
    assert len(rows) == 2 and rows[1]["theme_list"].endswith("were treated\nRooms")


def test_a_sorted_and_annotated_csv_is_extended_and_never_shortened(tmp_path):
    write_sheet(path := tmp_path / "sheet.csv", DRAWN, 8)
    rows = [row | {"note": ""} for row in reversed(read_csv(path))]
    rows[0] |= {"themes": "Staff; Caf\xe9", "note": "ask again", "theme_list": "Caf\xe9"}
    write_csv(path, rows, delimiter=";")
    for count in (12, 3, 14):
        write_sheet(path, DRAWN, count)
    after = read_csv(path)
    assert after[:8] == rows
    assert [row["id"] for row in after[8:]] == [review.id for review in DRAWN[8:14]]


def test_a_workbook_is_extended_and_then_kept_from_another_sample(tmp_path):
    write_sheet(path := tmp_path / "sheet.xlsx", DRAWN, 8)
    filled = fill_workbook(path)
    write_sheet(path, DRAWN, 10)
    write_sheet(path, DRAWN, 12, overwrite=True)
    assert cells(path)[:9] == filled and len(cells(path)) == 13
    with pytest.raises(InputError, match="not the first of this input's sample"):
        write_sheet(path, OTHERS)
    write_sheet(path, OTHERS, overwrite=True)
    assert cells(path)[1][:2] == ["Stay 15", ""]


@pytest.mark.parametrize(
    ("lost", "more"),
    [
        ("other worksheets", lambda book, sheet: book.add_worksheet().write(0, 0, "notes")),
        ("formulas", lambda book, sheet: sheet.write_formula(1, 12, "=LEN(A2)")),
        ("comments", lambda book, sheet: sheet.write_comment(1, 1, "sure?")),
        ("colours", lambda book, sheet: sheet.set_row(1, 20, book.add_format({"bg_color": "red"}))),
    ],
)
def test_a_workbook_that_would_lose_something_is_refused(tmp_path, lost, more):
    write_sheet(path := tmp_path / "sheet.xlsx", DRAWN, 8)
    filled, before = fill_workbook(path, more), path.read_bytes()
    with pytest.raises(InputError, match=f"--overwrite.*lose its {lost}"):
        write_sheet(path, DRAWN)
    assert path.read_bytes() == before
    write_sheet(path, DRAWN, overwrite=True)
    assert cells(path)[1][:10] == filled[1]


def test_other_files_follow_the_writing_rule(tmp_path):
    write_sheet(path := tmp_path / "sheet.csv", DRAWN)
    write_sheet(path, OTHERS, 5)
    rows = read_csv(path)
    assert len(rows) == 5

    write_csv(path, [rows[0] | {"themes": "Caf\xe9"}], "cp1252")
    with pytest.raises(InputError, match="save it as CSV in UTF-8"):
        write_sheet(path, OTHERS)
    for name in ("mine.csv", "mine.xlsx"):
        (tmp_path / name).write_text("text\nMy own file\n")
        with pytest.raises(InputError, match="already exists"):
            write_sheet(tmp_path / name, DRAWN)
    with pytest.raises(InputError, match="is an input"):
        write_sheet(path, DRAWN, input=[str(path)], overwrite=True)
    with pytest.raises(InputError, match=r"must end in \.csv or \.xlsx"):
        write_sheet(tmp_path / "sheet.json", DRAWN)


def test_what_a_person_saves_while_the_job_runs_is_kept(tmp_path):
    sheet = write_sheet(path := tmp_path / "sheet.csv", DRAWN)
    edited = write_csv(path, [row | {"themes": "Staff"} for row in read_csv(path)]).read_bytes()
    with pytest.raises(InputError, match="changed meanwhile"):
        sheet.save()
    assert path.read_bytes() == edited
