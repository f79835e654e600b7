import re

import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.tables.labels import classify_values, rating_of


def classes(values, is_rating=False, **options):
    found = classify_values(dict.fromkeys(values, 100), is_rating, ReadOptions(**options), "f", "c")
    return "".join({"positive": "+", "negative": "-", "neutral": "0"}[found[v]] for v in values)


@pytest.mark.parametrize(
    "values",
    [
        "1|0",
        "+1|-1",
        "1.0|0.0",
        "POS|neg",
        "True|False",
        " yes|No ",
        "Recommended|Not Recommended",
        "good|bad",
    ],
)
def test_labels(values):
    assert classes(values.split("|")) == "+-"


def test_ratings():
    assert (
        classes(["5.0E+00", "4.0", "4,5", "5.0 out of 5 stars", "3", "2/5", "1 star", "NaN"], True)
        == "++++0--0"
    )
    assert classes(["10", "7", "6", "5", "4", "1"], True, rating_scale=(1, 10)) == "++00--"
    assert classes(["2", "1"], positive=["2"], negative=["1"]) == "+-"


def test_net_promoter_scores():
    values = ["10 - Extremely likely", "9", "8", "7.0", "6", "0 (not at all)"]
    assert classes(values, True, net_promoter=True) == "++00--"
    assert classes(["Promoter", "Passive", "Detractor"]) == "+0-"


@pytest.mark.parametrize(
    ("values", "is_rating", "hint", "options"),
    [
        ("-1|0|1", False, "--rating-column 'c' --rating-scale -1 1", {"rating_scale": (-1, 1)}),
        ("1|2|3|4|5", False, "--rating-column 'c' --rating-scale 1 5", {"rating_scale": (1, 5)}),
        ("95|80|20", True, "give --rating-scale 1 100.", {"rating_scale": (1, 100)}),
        ("10|6|0", True, "--net-promoter", {"net_promoter": True}),
    ],
)
def test_other_schemes_are_refused_with_flags_that_work(values, is_rating, hint, options):
    with pytest.raises(InputError, match=hint):
        classes(values.split("|"), is_rating)
    assert {"+", "-"} <= set(classes(values.split("|"), True, **options))


@pytest.mark.parametrize(
    "pattern",
    [
        "{},0 von 5 Sternen",
        "5つ星のうち{}.0",
        "{},0 sur 5 étoiles",
        "{} estrellas",
        "{},0 su 5 stelle",
        "{} sterren",
        "{}.0 颗星，最多 5 颗星",
        "별 5개 중 {}.0",
        "5 üzerinden {},0",
        "{} из 5",
        "{} z 5 gwiazdek",
        "bintang {}",
        "{} trên 5 sao",
        "{}٫0 من 5 نجوم",
        "Rated {} out of 5 stars",
        "Note : {}/5 étoiles",
        "{}점",
    ],
)
def test_worded_ratings(pattern):
    values = [pattern.format(stars) for stars in range(1, 6)]
    assert [rating_of(value, ReadOptions()) for value in values] == [1, 2, 3, 4, 5]


def test_ratings_with_no_digits():
    assert (
        classes(["FIVE", "Four Stars", "THREE", "★★☆☆☆", "⭐️", "STAR_RATING_UNSPECIFIED"], True)
        == "++0--0"
    )
    assert classes(["good", "bad", "offered"], True) == "+-0"


@pytest.mark.parametrize("value", ["1 - Excellent", "4-5", "4 to 5", "4 von 10", "3 days ago", "6"])
def test_what_is_no_rating_on_the_scale(value):
    assert rating_of(value, ReadOptions()) is None


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ("103|102|101|100|-101|-102|-103", (-103, 103)),
        ("103|100|-103", (-103, 103)),
        ("103|101|100", (-103, 103)),
        ("1|2|3|4|5|99", (1, 100)),
    ],
)
def test_codes_are_not_read_as_a_linear_scale(values, scale):
    for options in ({}, {"rating_scale": scale}):
        with pytest.raises(InputError, match="--positive for each") as refused:
            classes(values.split("|"), True, **options)
        assert not re.search(r"--rating-scale -?\d", str(refused.value))


@pytest.mark.parametrize(
    "values", ["1|2", "happy|sad|meh", "1 - best|2 - fair|5 - worst", "-3|1|57"]
)
def test_a_hint_never_guesses_a_side(values):
    with pytest.raises(InputError) as refused:
        classes(values.split("|"))
    assert not re.search(r"--(positive|negative|rating-scale) ['\d-]", str(refused.value))
