"""Every method, on reviews with planted polarities."""

from functools import partial

import numpy as np
import pyarrow as pa
import pytest
from scipy.special import expit

from sdams_spark.common.errors import InputError
from sdams_spark.learn.constraints import Constraints
from sdams_spark.learn.domain_text import encode_domains
from sdams_spark.learn.metrics import balanced_accuracy
from sdams_spark.learn.plus.fine_tuning import fine_tune
from sdams_spark.learn.plus.prior import Prior
from sdams_spark.learn.training import prepare_task, top_terms, train_lexicons
from sdams_spark.model.linear import LinearModel
from sdams_spark.parse.pipeline import tag_words
from sdams_spark.settings.job import load_settings
from sdams_spark.settings.methods import METHODS
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.term import Terms
from tests.helpers import domain_text, numbered, planted_reviews

GOOD, BAD = numbered("good", 10), numbered("bad", 10)
OWN_GOOD, OWN_BAD = [*GOOD, *numbered("nice", 20)], [*BAD, *numbered("nasty", 20)]


def reviews(seed, count, good=GOOD, bad=BAD, **details):
    return planted_reviews(np.random.default_rng(seed), count, good, bad, **details)


def source(seed, count=200, **details):
    return domain_text(
        f"source{seed}", reviews(seed, count, **details), pairs=[("good0", "good1", 5, 0)]
    )


def target(pool=1500, labels=0, share=0.5, pairs=()):
    unlabeled = [text for text, _ in reviews(10, pool, OWN_GOOD, OWN_BAD, share=share)]
    return domain_text("target", reviews(11, labels, OWN_GOOD, OWN_BAD), unlabeled, pairs)


def train(texts, method, **settings):
    chosen = load_settings(None, {"method": method} | settings)
    return train_lexicons(texts, ["target"], chosen, partial(tag_words, model="en_core_web_sm"))


def accuracy(trained):
    texts, labels = zip(*reviews(12, 1000, OWN_GOOD, OWN_BAD), strict=True)
    return balanced_accuracy(
        np.array(labels), trained.models["target"].lexicon.scores(pa.array(texts))
    )


def weights(trained):
    table = trained.models["target"].lexicon.as_table()
    table = table.filter(~np.array(table["negated"]))
    return dict(zip(table["term"].to_pylist(), table["weight"].to_pylist(), strict=True))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_from_one_source_and_a_few_target_labels(method):
    trained = train([source(0), target(300, labels=20)], method)
    assert accuracy(trained) > 0.68  # The sources know only a third of its words.
    assert all(solve.converged for solve in trained.solves)
    explanation = trained.models["target"].lexicon.explain("good1, bad2, good3 and more")
    total = explanation.intercept + sum(term.value for term in explanation.terms)
    assert explanation.terms and explanation.score == pytest.approx(total)


@pytest.mark.parametrize("method", ["sdams", "sdams-plus"])
def test_a_word_seen_only_in_the_targets_graph_gets_its_sign(method):
    pairs = [("good0", "planted", 9, 0), ("good1", "sown", 0, 9), ("bad0", "bad1", 9, 0)]
    found = weights(train([source(0), source(1), target(200, pairs=pairs)], method))
    assert found["planted"] > 0 > found["sown"]


def test_an_empty_graph_is_noted_and_still_gives_a_model():
    trained = train([source(0), source(1), target(50)], "sdams")
    assert "no edge" in trained.models["target"].fit.notes[0] and accuracy(trained) > 0.72


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_plus_learns_the_targets_own_words_at_any_mix(share):
    texts = [source(0), source(1), target(share=share)]
    trained = train(texts, "sdams-plus")
    assert accuracy(trained) > accuracy(train(texts, "source-only")) + 0.04
    fit = trained.models["target"].fit
    assert fit.positive_share == pytest.approx(share, abs=0.1)
    assert 0 < fit.moved < 0.4
    assert sum(fit.source_shares.values()) == pytest.approx(1)


@pytest.mark.parametrize("pool", [1, 20])
def test_plus_is_not_hurt_by_a_tiny_skewed_pool(pool):
    texts = [source(0), source(1), target(pool, share=0.9)]
    assert accuracy(train(texts, "sdams-plus")) > accuracy(train(texts, "source-only")) - 0.02


@pytest.mark.parametrize("method", METHODS)
def test_lopsided_labels_do_not_tilt_the_model(method):
    trained = train([source(0, 600, share=0.93), target(300, labels=20)], method)
    texts = [text for text, _ in reviews(12, 1000, OWN_GOOD, OWN_BAD)]
    scores = trained.models["target"].lexicon.scores(pa.array(texts))
    assert np.mean(scores > 0) == pytest.approx(0.5, abs=0.15)
    assert "serve as unlabeled" in trained.notes[0]


def test_target_labels_help():
    before, after = (accuracy(train([source(0), target(20, n)], "sdams-plus")) for n in (0, 40))
    assert after > before + 0.02


def test_tuning_turns_a_harmful_graph_off():
    wrong = [(a, b, 9, 0) for a in BAD for b in GOOD]
    texts = [domain_text(str(seed), reviews(seed, 120), pairs=wrong) for seed in (0, 1)]
    texts.append(target(50, pairs=wrong))
    given = {"sdams.beta": 10, "sdams.tolerance": 1e-2}
    tuned = train(texts, "sdams", **given, **{"sdams.tune": True})
    assert "beta = 0," in tuned.notes[-1]
    assert accuracy(tuned) > accuracy(train(texts, "sdams", **given)) + 0.1


def test_a_hinge_model_gets_a_fitted_sigmoid():
    assert (
        train([source(0), target(10)], "sdams", **{"sdams.loss": "hinge"})
        .models["target"]
        .lexicon.model.slope
        > 1.2
    )


@pytest.mark.parametrize("method", ["sdams", "pca-ss", "source-only"])
def test_labels_of_one_class(method):
    positive = source(1, share=1)
    with pytest.raises(InputError, match=r"all positive.*both positive and negative"):
        train([positive, target(10)], method)
    assert "'source1' are all positive" in train([source(0), positive, target(10)], method).notes[0]
    with pytest.raises(InputError, match="--labeled"):
        train([target(10)], method)


@pytest.mark.parametrize("method", ["sdams-plus", "sdams", "pca-ss", "source-only"])
def test_two_labels_give_their_words_the_right_signs(method):
    # PCA-SS takes only words that are in three reviews.
    tiny = domain_text(
        "tiny", [("good0 good1", 1), ("bad0 bad1", -1)] * (3 if method == "pca-ss" else 1)
    )
    pool = domain_text("target", unlabeled=["good0 good1", "bad0 bad1"] * 3)
    lexicon = train([tiny, pool], method).models["target"].lexicon
    good, bad = lexicon.scores(pa.array(["good0 good1", "bad0 bad1"]))
    assert good > 0 > bad


@pytest.mark.parametrize("method", ["fe", "ss-fe"])
def test_the_ensembles_say_what_they_need(method):
    with pytest.raises(InputError, match=r"labels in each target.*'target'.*pca-ss"):
        train([source(0), target(10)], method)
    with pytest.raises(InputError, match="source domain besides"):
        train([target(10, labels=20)], method)


def test_own_labels_keep_the_stored_model_and_its_figures_in_step():
    good, bad = [*OWN_GOOD, "great", "superb"], [*OWN_BAD, "awful", "useless"]
    pool = [text for text, _ in reviews(10, 300, good, bad, share=0.9)]
    texts = [domain_text("target", reviews(11, 6, good, bad), pool)]
    task = prepare_task(texts, ["target"], load_settings(None, {}))
    (domain,), weights = task.targets, Prior(task).first_guess
    model = LinearModel(weights, 0 * weights, 0 * weights, intercept=0.7)
    corrected = fine_tune(model, domain, model.scores(domain.text), task)
    assert corrected.scores[6:] == pytest.approx(corrected.model.scores(domain.unlabeled))
    assert corrected.model.intercept == pytest.approx(0.7, abs=0.5)


@pytest.mark.parametrize("phrase", ["paper thin", "thin", "not thin", "not paper thin"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_users_term_wins_over_its_own_words_and_the_intercept(phrase, sign):
    spec = current_spec()
    words = dict.fromkeys(spec.terms_for(phrase), sign)
    vocabulary, _ = encode_domains([domain_text("a", unlabeled=[phrase] * 2)], extra=words)
    weights = np.full(len(vocabulary), -3.0 * sign)
    model = LinearModel(weights, 0 * weights, 0 * weights, intercept=-2.0 * sign, slope=0.8)
    model = Constraints.of(words, vocabulary.terms).enforce(model)
    (score,) = model.scores(vocabulary.encode(pa.array([phrase])))
    assert expit(sign * model.slope * score) >= 0.9


def test_top_terms_are_the_writers_words():
    terms, uses = Terms.all_of_kind(pa.array(["[pros:longer]", "roomy"])), np.array([90.0, 9.0])
    assert top_terms(current_spec(), terms, np.ones(2), uses, 0 * uses, 5) == ({"roomy": 9}, {})


def test_top_terms_are_ones_that_the_domain_uses():
    other = source(0, good=[*GOOD, "elsewhere"])
    trained = train([other, target(200)], "source-only")
    positive, negative = trained.models["target"].top
    assert set(GOOD) <= set(positive) and set(BAD) <= set(negative)
    assert "elsewhere" not in positive and "elsewhere" in trained.global_model.top[0]
