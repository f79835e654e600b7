import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.themes import coded_rows as c


def table(*rows):
    return [
        {"text": f"t{n}", "id": f"r{n}", "line": str(n), **row} for n, row in enumerate(rows, 2)
    ]


def read(*rows, known=()):
    found = c.coded_rows(table(*rows), "c.csv")
    c.with_known_names(found, known)
    return found


def test_none_is_coded_and_a_blank_is_not():
    rows = read({"themes": "Wi Fi; food"}, {"themes": ""}, {"themes": "None"}, {"themes": "wifi;"})
    assert [(row.line, row.themes) for row in rows] == [
        (2, ["Wi Fi", "food"]),
        (4, []),
        (5, ["Wi Fi"]),
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1 0", "0 0", "_ _", "1 1"], [["A"], [], ["A", "B"]]),
        (["x _", "_ _", "_ x", "_ _"], [["A"], [], ["B"]]),
    ],
)
def test_a_column_for_each_theme(cells, expected):
    rows = table(
        *(dict(zip("AB", (x.strip("_") for x in each.split()), strict=True)) for each in cells)
    )
    rows = c.coded_rows(c.with_themes_column(rows, "c.csv", ()), "c.csv")
    assert [row.themes for row in rows] == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"themes": "Bagage"}, "Did you mean 'Baggage'"),
        ({"themes": "Fodo"}, "Did you mean 'Food'"),
        ({"themes": "none; Food"}, "both 'none' and a theme"),
        ({"themes": "Food", "not_themes": "food"}, "under both"),
        ({"themes": "Food", "label": "good"}, "'good' under 'label'"),
        ({"themes": "Food", "drawn": "yes"}, "'yes' under 'drawn'"),
    ],
)
def test_a_mistake_names_its_line(row, cause):
    with pytest.raises(InputError, match=f"Line 7 of 'c.csv' .*{cause}"):
        read(*[{"themes": "Food"}] * 5, row, known=["Baggage"])


def test_like_names_that_are_no_slips():
    rows = read(*[{"themes": "Gate 1; Lost luggage"}] * 9, {"themes": "Gate 2; Late luggage"})
    assert rows[-1].themes == ["Gate 2", "Late luggage"]


def test_a_conflict_names_both_lines(caplog, monkeypatch):
    monkeypatch.setattr(c.log, "propagate", True)
    c.warn_of_conflicts(read({"themes": "A"}, {"themes": "A", "id": "r2"}))
    assert not caplog.text
    c.warn_of_conflicts(read({"themes": "A"}, {"themes": "B", "id": "r2"}))
    assert "Line 3 of 'c.csv' conflicts with line 2" in caplog.text


def test_new_rows_add_to_the_stored_ones_and_people_come_before_models():
    def row(id, theme, **more):
        return c.CodedRow(id=id, text="t", themes=[theme], file="f", **more)

    kept = [row("a", "Old", is_stored=True), row("b", "Kept", is_stored=True), row("c", "Erased")]
    given = [
        row("a", "New"),
        row("b", "Guess", coder="model"),
        row("d", "Guess too", coder="model"),
    ]
    names = [each.themes[0] for each in c.in_force(c.merged(kept, given))]
    assert names == ["Kept", "New", "Guess too"]
