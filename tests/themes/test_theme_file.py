import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.themes.theme_file import read_theme_file, with_file

HEADER = "theme,words,domain,language,shown\n"


def read(tmp_path, content, encoding="utf-8"):
    (tmp_path / "themes.csv").write_text(content, encoding)
    return read_theme_file(str(tmp_path / "themes.csv"))


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ('theme,words\nCafé,"tea, iced coffee"\n', "utf-8"),
        ('Theme,Words,reviews\r\n Café ,"tea,  iced coffee,",12\r\n,,\r\n', "utf-8-sig"),
        ("theme;words\nCafé;tea, iced coffee\n", "utf-8"),
        ('theme\twords\nCafé\t"tea\niced coffee"\n', "utf-16"),
    ],
)
def test_a_file_as_people_save_it(tmp_path, content, encoding):
    (theme,) = read(tmp_path, content, encoding)
    assert (theme.name, theme.words, theme.shown) == ("Café", ["tea", "iced coffee"], True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",tea,,,", "needs a name"),
        ('"Tea; milk",,,,', "between two names"),
        ("Drinks,?!,,,", "is no word"),
        ("Drinks,tea coffee milk juice water,,,", "Put commas"),
        ("Drinks,tea,,klingon,", "the language 'klingon'"),
        ("Drinks,tea,,,perhaps", "yes or no"),
        ("food,snack,,,no", "Rows with one name are one theme"),
        ("Drinks,tea,trains,,", "the domain 'trains'"),
        ("Drinks,tea,coffee,milk,juice,water", "more cells"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"Line 3 .*{cause}"):
        with_file({}, read(tmp_path, f"{HEADER}Food,meal,,,\n{row}\n"), ["flights"])


def test_a_file_for_one_domain_keeps_the_edits_of_another(tmp_path):
    def given(before, rows):
        return with_file(before, read(tmp_path, HEADER + rows), ["a", "b"])

    def names(themes):
        return {domain: [row.name for row in rows] for domain, rows in themes.items()}

    second = given(given({}, "One,x,a,,\n"), "Two,y,b,,\nAll,z,,,\n")
    assert names(second) == {"": ["All"], "a": ["One", "All"], "b": ["Two", "All"]}
    assert names(given(second, "New,x,a,,\n")) == {"": ["All"], "a": ["New"], "b": ["Two", "All"]}
    assert not any(given(second, "").values())
