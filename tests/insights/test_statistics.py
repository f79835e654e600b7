from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from sdams_spark.insights.examples import Quote
from sdams_spark.insights.stats.changes import find_changes, surprise
from sdams_spark.insights.stats.counts import Counts
from sdams_spark.insights.stats.groups import reasons_for_change, standings

MONTHS = [date(2025, month, 1) for month in range(1, 13)]
TOPICS = [f"topic{number}" for number in range(20)]


def simulated(seed, planted=(), troubled=("north",)):
    """Four groups of different moods. In the `planted` months, some complain about topic7."""
    rng, reviews, topics = np.random.default_rng(seed), [], []
    for group, mood in {"north": 0.7, "south": 0.7, "east": 0.5, "west": 0.8}.items():
        for month in MONTHS:
            size = rng.poisson(60)
            extra = rng.binomial(size, 0.2) * (group in troubled and month in planted)
            positive = rng.binomial(size - extra, mood)
            reviews.append((group, month, size, positive, size - positive))
            for topic in TOPICS:
                blame = rng.binomial(size - positive - extra, 0.1) + extra * (topic == "topic7")
                topics.append((group, month, topic, rng.binomial(positive, 0.1), blame))
    return Counts(
        pd.DataFrame(reviews, columns=["group", "period", "reviews", "positive", "negative"]),
        pd.DataFrame(topics, columns=["group", "period", "topic", "positive", "negative"]),
    )


@pytest.mark.parametrize(("planted", "is_lasting"), [(MONTHS[7:], True), (MONTHS[3:6], False)])
def test_a_planted_complaint_is_the_one_change(planted, is_lasting):
    counts = simulated(0, planted)
    (change,) = find_changes(counts)
    assert (change.group, change.topic, change.side) == ("north", "topic7", "negative")
    assert (change.first, change.last, change.is_lasting) == (planted[0], planted[-1], is_lasting)
    assert reasons_for_change(counts, change)[0].topic == "topic7"


def test_a_change_is_laid_at_its_group_and_has_no_mirror_image():
    counts = simulated(1, MONTHS[7:])
    for table in (counts.reviews, counts.topics):  # Most of north's reviews come late.
        is_early = (table["group"] == "north") & (table["period"] < MONTHS[7])
        table.loc[is_early, table.select_dtypes(int).columns] //= 3
    assert [(each.group, each.topic) for each in find_changes(counts)] == [("north", "topic7")]


def test_a_change_in_every_group_is_everyones():
    (change,) = find_changes(simulated(0, MONTHS[7:], ("north", "south", "east", "west")))
    assert (change.group, change.topic, change.first) == ("", "topic7", MONTHS[7])


def test_noise_is_not_news():
    assert [seed for seed in range(20) if find_changes(simulated(seed))] == []


@given(*[st.integers(1, 300)] * 4)
def test_surprise_is_fishers_exact_test(a, b, c, d):
    side = "greater" if a * (c + d) >= c * (a + b) else "less"
    expected = -np.log(fisher_exact([[a, b], [c, d]], side).pvalue)
    assert surprise(a, a + b, a + c, a + b + c + d) == pytest.approx(expected, abs=1e-6)


def test_a_small_group_is_never_ranked_as_if_it_were_sure():
    tallies = {"good": (760, 240), "lucky": (17, 4), "tiny": (3, 0), "bad": (640, 360)}
    tallies |= {f"usual{number}": (700, 300) for number in range(6)}
    table = standings(pd.DataFrame(tallies, ["positive", "negative"]).T)
    assert list(table.index[[0, -2, -1]]) == ["good", "bad", "tiny"]
    verdicts = table["verdict"][["good", "lucky", "tiny", "bad"]]
    assert list(verdicts) == ["better", "no clear gap", "too few reviews", "worse"]
    assert np.isnan(table["place"]["tiny"])


@given(st.integers(0, 150), st.integers(0, 150))
def test_a_quote_is_short_and_is_what_was_written(before, after):
    sentence = f"{'some ' * before}lid{' more' * after}"
    quote = Quote.of(sentence, "lid")
    assert quote.aspect == "lid" and "".join(quote).strip("…") in sentence
    assert len("".join(quote)) <= 310
