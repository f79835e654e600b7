"""What junk does to a model, and what the model then says of itself."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from sdams_spark.cli import sample
from sdams_spark.learn.assessment import assessed
from sdams_spark.learn.calibration import anchored_threshold
from sdams_spark.learn.domain_text import encode_domains
from sdams_spark.learn.junk_filter import COPY, NO_OPINION, filter_junk
from sdams_spark.learn.metrics import balanced_accuracy
from sdams_spark.learn.training import prepare_task, train_lexicons, train_task
from sdams_spark.settings.job import Settings
from sdams_spark.text.copies import originals
from tests.helpers import domain_text

REPLY = "We are sorry about the problem with your kettle. Our team will look into ticket {} soon."
RUSSIAN = "Чайник сломался через {} дней, и продавец до сих пор ничего не ответил."


def kitchen(count, seed=0):
    return [text for text, _ in sample.reviews("kitchen", count, seed)]


def numbered(template, count):
    return [template.format(1000 + number) for number in range(count)]


def logs(count):
    rng, words = (
        np.random.default_rng(0),
        ["disk", "socket", "queue", "index", "node", "shard", "proxy", "cache"],
    )
    return [
        " ".join([*rng.permutation(words)[:5], rng.choice(["bad", "wrong", "ok", "up", "idle"])])
        for _ in range(count)
    ]


def trained(texts):
    return train_lexicons([domain_text("a", unlabeled=texts)], ["a"], Settings()).models["a"]


def encoded(texts):
    vocabulary, (domain,) = encode_domains([domain_text("a", unlabeled=texts)])
    return domain.text, vocabulary.seeds


@pytest.fixture(scope="module")
def clean():
    return trained(kitchen(500))


@pytest.mark.parametrize("junk", [numbered(REPLY, 150), numbered(RUSSIAN, 150), logs(100)])
def test_junk_is_left_out_and_changes_hardly_a_verdict(clean, junk):
    model, tests = trained(kitchen(500) + junk), pa.array(kitchen(500, seed=1))
    before, after = (each.lexicon.scores(tests) for each in (clean, model))
    assert balanced_accuracy(np.sign(before), after) > 0.98
    assert sum(model.fit.left_out.values()) == pytest.approx(
        len(junk) / (500 + len(junk)), abs=0.04
    )
    assert model.fit.expected_accuracy == pytest.approx(clean.fit.expected_accuracy, abs=0.02)
    assert model.fit.weaknesses == clean.fit.weaknesses == []


def test_long_reviews_among_short_ones_are_no_junk():
    rng = np.random.default_rng(0)

    def review(subject, words):
        told = [f"{subject}{number}" for number in rng.integers(150, size=words)]
        return " ".join([*told, rng.choice(["superb", "awful"])])

    text, seeds = encoded(
        [review("meal", 4) for _ in range(300)] + [review("room", 30) for _ in range(100)]
    )
    assert filter_junk(text, 2 * seeds).is_kept[300:].all()


def test_a_samples_filter_stops_the_junk_of_the_whole_corpus():
    text, seeds = encoded(kitchen(400) + numbered(REPLY, 60))
    filtered = filter_junk(text[np.r_[:300, 400:430]], seeds)
    assert filtered.left_out[COPY] == pytest.approx(29 / 330, abs=0.005)
    assert (
        len(filtered.junk_filter.passed(text[430:])) == 0
        and len(filtered.junk_filter.passed(text[300:400])) > 90
    )


def test_near_copies_are_those_that_plain_sets_find():
    rng = np.random.default_rng(0)
    texts = [[f"w{number}" for number in rng.integers(3000, size=30)] for _ in range(100)]
    texts += [[*words[:-2], "other", "ending"] for words in texts[:40]]
    text, _ = encoded([" ".join(words) for words in texts])
    sets = [set(text[[row]].terms.indices) for row in range(140)]
    wanted = [next(at for at, b in enumerate(sets) if len(a & b) > len(a | b) / 2) for a in sets]
    assert originals(text.terms, np.ones(140))[0].tolist() == wanted == [*range(100), *range(40)]
    assert originals(text.terms, np.arange(140) < 100)[0].tolist() == list(range(140))


@pytest.mark.parametrize(("happy", "silent"), [(100, 0), (900, 0), (100, 900)])
def test_the_threshold_lies_midway_whatever_the_mix(happy, silent):
    text, seeds = encoded(["superb"] * happy + ["awful"] * 100 + ["a table"] * silent)
    evidence = np.r_[[3.0] * happy, [1.0] * 100, [-20.0] * silent]
    assert anchored_threshold(text, seeds, evidence) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize(
    ("texts", "reason", "is_at_chance"),
    [
        (kitchen(30), "too little text", False),
        (numbered(REPLY, 200), "are copies", False),
        ([f"{RUSSIAN[: 20 + n % 40]} {n} {n * 7}" for n in range(200)], "few opinions", True),
        (["qwerty"], "few opinions", False),
    ],
    ids=["few", "one template", "a language with no seeds", "too few to tell"],
)
def test_a_weak_model_says_why(texts, reason, is_at_chance):
    fit = trained(texts).fit
    assert reason in fit.weaknesses[0] and fit.is_at_chance == is_at_chance
    if is_at_chance:
        assert fit.expected_accuracy is None and fit.left_out[NO_OPINION] > 0.1


def test_a_model_that_calls_everything_positive_is_at_chance():
    task = prepare_task([domain_text("a", unlabeled=kitchen(500))], ["a"], Settings())
    fit = train_task(task, {}).models["a"].fit
    collapsed = replace(fit, model=replace(fit.model, intercept=50.0))
    found = assessed(collapsed, task.targets[0], task.vocabulary.seeds)
    assert found.weaknesses == ["it reverses 100% of the plainly negative reviews"]
    assert found.is_at_chance and not fit.is_at_chance


def test_a_capped_class_counts_in_the_share_as_it_does_in_the_domain():
    reviews = [(text, np.sign(stars - 3)) for text, stars in sample.reviews("kitchen", 400)]
    domain = replace(domain_text("a", reviews), reviews=10_000, labels_in_all=(9000, 1000))
    fit = train_lexicons([domain], ["a"], Settings()).models["a"].fit
    assert fit.positive_share == pytest.approx(0.9, abs=0.04)
