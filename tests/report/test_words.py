from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sdams_spark.learn.training import train_lexicons
from sdams_spark.report.differences import differing_words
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
    (word, (praise, blame), changes_sides), *others = differing_words(domains, count=8)
    assert changes_sides and others and not any(each.changes_sides for each in others)
    assert (word, praise.domain, blame.domain) == ("hot", "ovens", "phones")
    assert praise.reviews == sum("hot" in text for text in domains["ovens"].sample.to_pylist())
    assert praise.share > 0.7 > 0.3 > blame.share
    assert praise.quotes and all("hot" in each for each in praise.quotes + blame.quotes)


def test_words_that_differ_are_shown_though_none_is_proven_to_change_sides(domains):
    few = {
        name: Words(
            each.lexicon,
            replace(each.text, labeled=each.text.labeled[:12], labels=each.text.labels[:12]),
        )
        for name, each in domains.items()
    }
    found = differing_words(few, count=8)
    assert "hot" in [each.word for each in found] and not any(each.changes_sides for each in found)


def test_uses_count_reviews_and_not_occurrences(domains):
    text = domain_text("ovens", unlabeled=["Hot, hot, hot", "hot and nice", "poor"])
    uses = Words(domains["ovens"].lexicon, text).uses
    assert (uses["hot"], uses["nice"], uses["poor"]) == (2, 1, 1)


def test_the_lookup_holds_every_weight_or_leaves_out_rare_pairs_and_says_so(domains, monkeypatch):
    whole, words = lookup_data(domains), domains["ovens"]
    assert not whole["omitted"] and set(whole["terms"]) >= set(words.weights.index)
    monkeypatch.setattr("sdams_spark.report.words._WEIGHTS_IN_ALL", 2 * len(whole["terms"]) - 20)
    part = lookup_data(domains)
    gone = set(whole["terms"]) - set(part["terms"])
    assert part["omitted"] == len(gone) == 10
    assert all(" " in term.removesuffix(" (negated)") for term in gone)


def test_moves_hold_negated_and_neutral_terms_but_none_that_the_domain_lacks(domains):
    ovens = domains["ovens"]
    earlier = {"okonkwo": 9.0, "wonderful": -9.0, "poor": -8.0, "nice (negated)": 20.0}
    before = pd.Series(ovens.weights.to_dict() | earlier)
    assert ovens.weights["wonderful"] > 0
    assert ovens.moves_since(before) == [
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
    assert data["domains"][0]["thousandths"][data["terms"].index("hot")] < 0
