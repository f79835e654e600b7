import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.first_rows import column_warnings, template_in
from sdams_spark.reviews.readings import open_inputs
from sdams_spark.settings.inputs import Input
from tests.reviews.reading import saved


def test_a_template_is_a_phrase_that_nearly_every_title_has():
    names = [f"Air {letter}{letter}x" if letter < "m" else letter * 3 for letter in "abcdmnopqr"]
    assert template_in([f"{name} customer review" for name in names] * 3) == "customer review"
    assert template_in(["Great stay", "Awful", "Great value", "Never again"] * 10) is None
    assert template_in(["Great"] * 5) is None


def test_a_file_with_such_titles_gets_a_warning(spark, tmp_path):
    rows = "".join(f"Hotel {n} review,Quiet\nInn review,Loud\n" for n in range(15))
    path = str(saved(tmp_path, "a.csv", f"title,text\n{rows}"))
    (reading,) = open_inputs(spark, [Input(path=path, domain="d")], labeled=False)
    (warning,) = column_warnings(reading.table, reading.columns)
    assert "'review'" in warning and "--no-title" in warning
    with pytest.raises(InputError, match=r"--language is one of .*de, en.*'xx'"):
        open_inputs(spark, [Input(path=path, domain="d", language="XX-yy")], labeled=False)
