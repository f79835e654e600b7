"""Files as others publish and export them, against the counts that come with them."""

import re

import pytest

from sdams_spark.common.errors import InputError
from tests.reviews.reading import audited

BY_RECOMMENDED = {"label_column": "recommended"}
PUBLISHED = {
    "amazon2018-all-beauty.json.gz": (5269, 4981, 179, {}),
    "amazon2014-grocery.json": (1000, 817, 75, {}),
    "blitzer-apparel-negative.review": (1000, 0, 1000, {}),
    "blitzer-baby-unlabeled.review": (2356, 2356, 0, {}),
    "amazon-polarity.ft.txt": (1000, 502, 498, {"positive": ["2"], "negative": ["1"]}),
    "fine-food.csv": (1000, 789, 136, {}),
    "IMDB Dataset.csv": (50, 25, 25, {}),
    "skytrax-lounge.csv": (2264, 816, 1448, BY_RECOMMENDED),
    "skytrax-seat.csv": (1258, 458, 800, BY_RECOMMENDED),
    "sst2-validation.parquet": (872, 444, 428, {}),
    "books-not-utf8.csv": (5000, 0, 0, {"encoding": "windows-1252"}),
    "booking_515k.csv": (8, 4, 3, {"rating_scale": (1, 10)}),
    "qualtrics_nps.csv": (
        8,
        4,
        3,
        {"text_column": "Q2", "rating_column": "Q1", "net_promoter": True},
    ),
    "steam_api.json": (7, 4, 3, {}),
    "play_console_stars_only.csv": (10, 2, 2, {}),
    "kaggle_archive.zip": (8, 4, 3, {}),
    "title_rows.csv": (6, 3, 2, {}),
    "sep_line.csv": (6, 3, 2, {}),
    "appstore_rss.json": (8, 4, 3, {}),
    "appstore_connect.json": (8, 4, 3, {}),
    "amazon_de.csv": (8, 4, 3, {}),
    "amazon_jp.csv": (8, 4, 3, {}),
    "takeout_reviews.json": (10, 4, 3, {}),
    "zendesk_csat.json": (14, 5, 3, {}),
    "reddit_votes.jsonl": (14, 0, 0, {}),
    "surveymonkey.csv": (8, 0, 0, {}),
    "surveymonkey_comment_box.csv": (8, 0, 0, {}),
    "google_forms_ja.csv": (8, 0, 0, {"text_column": "ご感想"}),
}
FROM_HINTS = {
    "skytrax-lounge.csv": [
        {"rating_column": "overall_rating", "rating_scale": (1, 10)},
        BY_RECOMMENDED,
    ],
    "books-not-utf8.csv": [{"encoding": "windows-1252"}],
    "booking_515k.csv": [{"rating_scale": (1, 10)}],
    "qualtrics_nps.csv": [{"text_column": "Q2"}],
    "google_forms_ja.csv": [{"text_column": "ご感想"}],
}
HINT = re.compile(
    r"--([a-z-]+) (?:'([^']*)'|(-?\d+) (\d+)|(\d[\d.]*\d|[a-z]+-\d+))|--(net-promoter)"
)


def counts_of(spark, path, options):
    (counts,), _ = audited(spark, path, **options)
    return counts


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_file_gives_its_counts(spark, real_data, name):
    *expected, options = PUBLISHED[name]
    counts = counts_of(spark, next(real_data.glob(f"*/{name}")), options)
    assert [counts.rows, counts.positive, counts.negative] == expected


def hinted_options(spark, path, options):
    """Follows each hint in turn. Each must lead to options that read the file."""
    try:
        counts = counts_of(spark, path, options)
    except InputError as error:
        hints = HINT.findall(str(error))
        assert hints, error
        for flag, name, low, high, word, switch in hints:
            key = (flag or switch).replace("-", "_")
            assert key not in options, error
            value = bool(switch) or ((int(low), int(high)) if high else name or word)
            yield from hinted_options(spark, path, options | {key: value})
    else:
        assert counts.rows == PUBLISHED[path.name][0] and not counts.undecodable
        yield options


@pytest.mark.parametrize("name", FROM_HINTS)
def test_every_hint_can_be_pasted(spark, real_data, name):
    found = list(hinted_options(spark, next(real_data.glob(f"*/{name}")), {}))
    assert all(options in found for options in FROM_HINTS[name])
