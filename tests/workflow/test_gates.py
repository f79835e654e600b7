"""Each gate on its own, and then the bad nights through the command line."""

import hashlib
import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from sdams_spark.cli import sample
from sdams_spark.common.errors import GateError
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import load_settings
from sdams_spark.settings.sections import ScoreSettings
from sdams_spark.store.weights import StoredModel
from sdams_spark.workflow import gates
from sdams_spark.workflow.gates import Arrivals
from tests.helpers import domain_text, open_store, sample_rows, write_jsonl

GERMAN = [
    "Das Messer ist nicht scharf, und der Griff hat sich nach {} Tagen gelöst.",
    "Ich bin mit der Pfanne sehr zufrieden, weil sie auch nach {} Wochen noch wie neu ist.",
    "Für {} Euro kann man nichts falsch machen, aber die Anleitung ist eine Zumutung.",
]


def german(count):
    return [GERMAN[number % 3].format(number) for number in range(count)]


def ids(count):
    return [f"R{hashlib.sha1(bytes(number)).hexdigest()[:12].upper()}" for number in range(count)]


def labeled(domain, count, sign=1):
    reviews = sample.reviews(domain, count, 1)
    return [(text, sign * np.sign(stars - 3)) for text, stars in reviews if stars != 3]


@pytest.fixture
def night(trained):
    """Makes a proposed that is the live run, but for the changes given."""
    store = open_store(trained)
    base = store.manifest()
    live = RunModels.load(store, base, ScoreSettings())

    def proposed(name="books", reviews=(), settings=None, **counts):
        manifest = base.model_copy(update={"id": "tonight"}, deep=True)
        domains = manifest.corpus.domains
        domains[name] = domains.get(name, domains["books"]).model_copy(update=counts)
        run = gates.ProposedRun(
            manifest, base, live, load_settings(None, settings or {}), store, None
        )
        if reviews:
            texts, labels = zip(*reviews, strict=True)
            run.arrivals[name] = Arrivals(pa.array(texts), np.array(labels, float))
        return run

    return proposed


def unlabeled(texts):
    return [(text, 0) for text in texts]


MOSTLY_RUSSIAN = labeled("books", 100)[:20] + unlabeled(
    f"Книга скучная, я бросил её читать уже на странице {number}." for number in range(30)
)


@pytest.mark.parametrize(
    ("change", "cause", "lifted"),
    [
        ({"labeled": 100, "positive": 50}, "lost labels: they fell from", {"max_label_loss": 0.9}),
        ({"positive": 20}, "positive share .* to 4%", {"max_label_mix_change": 0.6}),
        ({"reviews": labeled("books", 60, -1)}, "look flipped", {"min_label_agreement": 0}),
        ({"reviews": unlabeled(ids(30))}, "may not be reviews: only 0%", {"min_known_words": 0}),
        ({"reviews": unlabeled(german(30))}, "is in German", {"min_known_words": 0}),
        ({"reviews": MOSTLY_RUSSIAN}, "60% of .* is in Russian", {"min_known_words": 0}),
    ],
)
def test_an_objection_names_the_setting_that_lifts_it(night, change, cause, lifted):
    with pytest.raises(GateError, match=rf"{cause}.*\(gates.{next(iter(lifted))} is"):
        gates.check_corpus(night(**change))
    gates.check_corpus(night(**change, settings={"gates": lifted}))


@pytest.mark.parametrize(
    "change",
    [
        {"labeled": 5000, "positive": 3000},
        {"reviews": labeled("kitchen", 200)},
        {"reviews": labeled("books", 10, -1)},
        {"reviews": unlabeled(ids(5))},
        {"name": "bücher", "reviews": list(zip(german(60), [1, -1] * 30, strict=True))},
        {"name": "cars", "reviews": labeled("kitchen", 200)},
    ],
    ids=["growth", "a new subject", "few labels", "few texts", "a new language", "a new domain"],
)
def test_ordinary_changes_pass(night, change):
    run = night(**change)
    gates.check_corpus(run)
    assert run.manifest.notes == run.base.notes


def test_a_model_that_reverses_the_live_one_is_stopped(night):
    run, texts = night(), [text for text, _ in labeled("films", 100)]
    stored = run.live.by_domain["films"]
    lexicon = stored.open()
    opposite = replace(
        lexicon.model, from_target=lexicon.model.from_target - 2 * lexicon.model.weights
    )
    flipped = StoredModel.of(replace(lexicon, model=opposite), **stored.record.model_dump())
    samples = [domain_text("films", unlabeled=texts)]
    with pytest.raises(GateError, match=r"'films' reverses 100% .*gates.max_disagreement"):
        gates.check_models(run, replace(run.live, by_domain={"films": flipped}), samples, None)
    nudged = replace(stored, record=stored.record.model_copy(update={"intercept": 0.01}))
    gates.check_models(run, replace(run.live, by_domain={"films": nudged}), samples, None)


def test_a_collapse_of_one_class_is_stopped(night):
    """Its reviews are few, and less sure than the other's, so the surer half of all is unmoved."""
    run, reviews = night(), labeled("films", 700)
    texts = [text for text, side in reviews if side > 0]
    texts += [text for text, side in reviews if side < 0][:60]
    stored = run.live.by_domain["films"]
    scores = stored.open().scores(pa.array(texts))
    intercept = stored.record.intercept - np.quantile(scores[scores < 0], 0.35)
    moved = replace(stored, record=stored.record.model_copy(update={"intercept": intercept}))
    models = replace(run.live, by_domain={"films": moved})
    with pytest.raises(GateError, match=r"'films' reverses [45]\d% .* surer negative verdicts"):
        gates.check_models(run, models, [domain_text("films", unlabeled=texts)], None)


def test_a_first_model_at_chance_is_stopped(night):
    run, stored = replace(night(), base=None, live=None), night().live.by_domain["films"]
    found = {"trained_in": "tonight", "is_at_chance": True, "weaknesses": ["few opinions"]}
    models = {"films": replace(stored, record=stored.record.model_copy(update=found))}
    with pytest.raises(GateError, match="'films' is no better than chance: few opinions"):
        gates.check_models(run, replace(night().live, by_domain=models), [], None)


def test_labels_that_are_noise_stop_a_first_run(night):
    """With no model that has measured them, the gate tries to learn them itself."""
    models, first = replace(night().live, by_domain={}), replace(night(), base=None, live=None)
    texts, labels = zip(*labeled("books", 500), strict=True)
    shuffled = zip(texts, np.random.default_rng(0).permutation(labels), strict=True)
    with pytest.raises(GateError, match=r"no better than chance.*gates.min_held_out_accuracy"):
        gates.check_models(first, models, [domain_text("books", list(shuffled))], None)
    gates.check_models(first, models, [domain_text("books", labeled("books", 500))], None)
    gates.check_models(first, models, [domain_text("books", unlabeled=texts)], None)


def test_a_bad_night_exits_with_3_unless_forced(sdams, trained, tmp_path):
    """All four faults at once, each in a domain of its own."""
    flipped = [row | {"rating": 6 - row["rating"]} for row in sample_rows("books")]
    blank = sample_rows("electronics")[:100] + sample_rows("electronics", labeled=False)[100:]
    rows = flipped + blank + [{"domain": "films", "text": text} for text in ids(500)]
    rows += [{"domain": "kitchen", "text": text} for text in german(500)]
    store, file = tmp_path / "store", write_jsonl(tmp_path / "night.jsonl", rows)
    before = open_store(shutil.copytree(trained, store)).manifest()

    command = ["run", "--store", store, "--labeled", file, "--domain-column=domain"]
    refusal = sdams(*command, code=3).err.splitlines()[-1]
    causes = [
        "'books' look flipped",
        "'electronics' lost labels",
        "'films' may not be reviews",
        "'kitchen' is in German",
    ]
    assert [cause for cause in causes if cause not in refusal] == []
    assert open_store(store).manifest() == before

    sdams(*command, "--force")
    notes = " ".join(open_store(store).manifest().notes)
    assert [cause for cause in causes if cause not in notes] == []
