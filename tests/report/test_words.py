from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sdams_spark.learn.training import train_lexicons
from sdams_spark.report.flips import flipping_words
from sdams_spark.report.words import Words, lookup_data
from sdams_spark.settings.job import Settings
from sdams_spark.text.terms.term import Term
from tests.helpers import domain_text, planted_reviews


@pytest.fixture(scope="module")
def domains():
    """ "hot" is praise of ovens and blame of phones. The user has made "poor" neutral for ovens."""
    rng = np.random.default_rng(0)
    texts = {}
    for name, sign in (("ovens", 1), ("phones", -1)):
        good, bad = ["great", "nice", "fine"], ["awful", "poor", "bad", "not nice"]
        (good if sign > 0 else bad).append("hot")
        reviews = planted_reviews(rng, 600, good, bad)
        reviews += [(f"Heavy, number {at}", sign) for at in range(5)]
        reviews = [(f"{text} {rng.choice(['he', 'my', 'put'])}", y) for text, y in reviews]
        texts[name] = domain_text(name, reviews)
    own = {"ovens": {Term("poor"): 0}}
    trained = train_lexicons(list(texts.values()), list(texts), Settings(), user_terms=own)
    return {name: Words(model.lexicon, texts[name]) for name, model in trained.models.items()}


def test_only_a_word_with_evidence_on_both_sides_is_said_to_flip(domains):
    ((word, (praise, blame)),) = flipping_words(domains, count=8).items()
    assert (word, praise.domain, blame.domain) == ("hot", "ovens", "phones")
    assert praise.reviews == sum("hot" in text for text in domains["ovens"].sample.to_pylist())
    assert praise.share > 0.7 > 0.3 > blame.share
    assert praise.sentences and all("hot" in each for each in praise.sentences + blame.sentences)


def test_moves_hold_negated_and_neutral_terms_but_none_that_the_domain_lacks(domains):
    ovens = domains["ovens"]
    earlier = {"okonkwo": 9.0, "wonderful": -9.0, "poor": -8.0, "nice (negated)": 20.0}
    before = pd.Series(ovens.weights.to_dict() | earlier)
    assert ovens.weights["wonderful"] > 0
    assert ovens.largest_moves(before, 5) == [
        ("nice (negated)", 20.0, ovens.weights["nice (negated)"]),
        ("poor", -8.0, 0.0),
    ]


def test_the_users_words_are_credited_only_to_the_model_that_got_them(domains):
    assert (domains["ovens"].own, domains["phones"].own) == ({"poor": "neutral"}, {})


def test_a_domain_that_was_not_sampled_still_has_its_words_looked_up(domains):
    text = domains["phones"].text
    data = lookup_data(
        {"phones": Words(domains["phones"].lexicon, replace(text, labeled=text.labeled[:0]))}
    )
    assert data["domains"][0]["weights"][data["terms"].index("hot")] < 0
