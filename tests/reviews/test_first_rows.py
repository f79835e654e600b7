import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.first_rows import first_row_warnings, other_language, template_in
from sdams_spark.reviews.readings import open_inputs
from sdams_spark.settings.inputs import Input
from tests.reviews.reading import saved

ENGLISH = (
    "The room was quiet and the staff were kind but it is far from the town and we had to walk"
)
GERMAN = (
    "Das Zimmer ist nicht sehr ruhig und das Personal ist auch nicht nett aber wir sind mit dem "
    "Essen zufrieden und ich habe nicht auf das Bett geachtet weil es nur eine Nacht war"
)
RUSSIAN = "Номер был тихим, персонал очень приветливым, но до центра города пришлось идти пешком"


def test_only_plainly_other_languages_are_named():
    assert other_language([ENGLISH] * 50 + [GERMAN], "d", "en") is None
    assert other_language([GERMAN] * 50, "d", "de") is None
    assert other_language(["ok", ":)", "5/5"] * 50, "d", "de") is None
    assert "--language en" in other_language([ENGLISH] * 50, "d", "de")
    assert "10 of the first 60" in other_language([ENGLISH] * 50 + [GERMAN] * 10, "d", "en")
    assert "not seem to be in English" in other_language([RUSSIAN] * 50, "d", "en")


def test_a_template_is_a_phrase_that_nearly_every_title_has():
    names = [f"Air {letter}{letter}x" if letter < "m" else letter * 3 for letter in "abcdmnopqr"]
    assert template_in([f"{name} customer review" for name in names] * 3) == "customer review"
    assert template_in(["Great stay", "Awful", "Great value", "Never again"] * 10) is None
    assert template_in(["Great"] * 5) is None


def test_a_file_gets_both_warnings_for_its_own_domain(spark, tmp_path):
    rows = "".join(f"Hotel {n} review,{GERMAN},a\nInn review,{GERMAN},b\n" for n in range(15))
    path = str(saved(tmp_path, "a.csv", f"title,text,shop\n{rows}"))
    (reading,) = open_inputs(spark, [Input(path=path, domain_column="shop")], labeled=False)
    language, title = first_row_warnings(reading, {"a": "de", "b": "en"}.get)
    assert "'b' is in English" in language and "--language de" in language
    assert "'review'" in title and "--no-title" in title
    with pytest.raises(InputError, match=r"--language is one of de, en.*'xx'"):
        open_inputs(spark, [Input(path=path, domain="d", language="XX-yy")], labeled=False)
