import numpy as np
import pyarrow as pa
import pytest
import spacy

from sdams_spark.cli import sample
from sdams_spark.common.errors import InputError
from sdams_spark.parse.graph.relations import extract_relations
from sdams_spark.parse.graph.screening import worth_parsing
from sdams_spark.parse.model_files import locate_model, model_fingerprint
from sdams_spark.parse.pipeline import load_pipeline, tag_words
from sdams_spark.settings.sections import ParseSettings

MODEL = "en_core_web_sm"


def relations(*texts, **settings):
    """For each text, a set with `a+b` for each coherent pair and `a|b` for each opposite one."""
    found = extract_relations(pa.array(texts), ParseSettings(**settings)).to_pylist()
    return [
        {f"{r['term_a']}{'+' if r['coherent'] else '|'}{r['term_b']}" for r in each}
        for each in found
    ]


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("This camera is small and light.", "light+small"),
        ("The case is sturdy as well as elegant.", "elegant+sturdy"),
        (
            "It is a beautiful, durable, easy-to-use camera.",
            "beautiful+durable, beautiful+easy-to-use, durable+easy-to-use",
        ),
        ("The phone is beautiful but expensive.", "beautiful|expensive"),
        (
            "This camera is very beautiful and not expensive.",
            "beautiful|expensive, beautiful+not expensive, expensive|very beautiful, not expensive+very beautiful",
        ),
        ("It is not small but light.", "light+small, light|not small"),
        ("It is not only fast but also quiet.", "fast+quiet"),
        ("It is neither fast nor quiet.", "fast+quiet"),
        ("It isn't fast or quiet.", "fast+quiet, not fast|quiet"),
        ("It is fast, light and quiet.", "fast+light, fast+quiet, light+quiet"),
        ("The screen is bright but the battery is weak.", "bright|weak"),
        ("The screen is bright, yet the battery is weak.", "bright|weak"),
        ("The screen is bright; however, the battery is weak.", "bright|weak"),
        ("It is easy to use and sturdy.", "easy+sturdy"),
        ("I cannot say if it is good or bad.", ""),
        ("I bought a kettle and a pan.", ""),
        ("", ""),
    ],
)
def test_relations(text, expected, full):
    for rules in ("paper", "precise"):
        assert relations(text, full=full, rules=rules) == [set(filter(None, expected.split(", ")))]


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(
    ("text", "by_the_paper", "precise"),
    [
        ("It has a big red button.", "big+red", ""),
        ("The cheap lid is flimsy.", "cheap+flimsy", ""),
        ("I read reviews, good and bad.", "bad+good", ""),
        ("It suits both narrow and wide feet.", "narrow+wide", ""),
        (
            "The kettle is compact, light and cheap.",
            "",
            "cheap+compact, cheap+light, compact+light",
        ),
        ("The kettle is small and isn’t sturdy.", "", "not sturdy+small, small|sturdy"),
        ("Great sound and flexible.", "", "flexible+great"),
    ],
)
def test_where_the_two_sets_of_rules_differ(text, by_the_paper, precise, full):
    for rules, expected in (("paper", by_the_paper), (None, precise)):
        assert relations(text, full=full, rules=rules) == [set(filter(None, expected.split(", ")))]


def test_the_filter_passes_words_that_no_model_has_seen():
    text = "The zorbix is flumptious and grindable."
    assert relations(text) == relations(text, full=True) == [{"flumptious+grindable"}]


def test_tags_spare_the_parser_what_holds_no_pair():
    texts = ["They clean the light.", "It is small and light.", "It is small.", "Light it."]
    docs = load_pipeline(MODEL).annotate(texts, lambda docs: worth_parsing(docs, by_paper=False))
    assert [doc.has_annotation("DEP") for doc in docs] == [False, True, False, False]


def test_a_review_has_the_same_relations_in_any_batch():
    texts = [text for text, _ in sample.reviews("kitchen", 60)]
    together = relations(*texts)
    assert sum(map(len, together)) > 100
    assert together == relations(*texts[::-1])[::-1] == [relations(text)[0] for text in texts]


def test_the_encoder_equals_spacys_own():
    texts = ["A short one.", "The 2nd e-mail wasn't VERY clear, but it is fine!", "x"]
    stock = spacy.load(MODEL, exclude=["ner", "lemmatizer", "attribute_ruler"])
    for ours, theirs in zip(load_pipeline(MODEL).annotate(texts), stock.pipe(texts), strict=True):
        np.testing.assert_allclose(ours.tensor, theirs.tensor, atol=1e-4)
        assert [(t.tag_, t.dep_, t.head.i) for t in ours] == [
            (t.tag_, t.dep_, t.head.i) for t in theirs
        ]


def test_another_pipeline_works_by_path(tmp_path):
    nlp = spacy.load(MODEL)
    nlp.add_pipe("sentencizer")
    nlp.to_disk(tmp_path)
    assert load_pipeline(str(tmp_path)).word_classes is None
    assert model_fingerprint(str(tmp_path)) != model_fingerprint(MODEL)
    assert relations("It is small and light.", model=str(tmp_path)) == [{"light+small"}]


def test_a_missing_or_unfit_pipeline_is_named(tmp_path):
    with pytest.raises(InputError, match="spacy download en_core_web_none"):
        locate_model("en_core_web_none")
    spacy.blank("de").to_disk(tmp_path)
    with pytest.raises(InputError, match="not an English one"):
        load_pipeline(str(tmp_path))


def test_tag_groups():
    tagged = tag_words(pa.array(["The kettle boils very quickly!", "", None]), MODEL)
    assert tagged.to_pylist() == [["the/O", "kettle/N", "boils/V", "very/J", "quickly/J"], [], []]


def test_the_tuned_parse_finds_what_the_full_parse_does_in_real_reviews(real_data):
    import pyarrow.parquet as pq

    texts = pq.read_table(real_data / "tuning.parquet")["text"].to_pylist()[7::80]
    tuned, full = relations(*texts), relations(*texts, full=True)
    both = sum(len(some & every) for some, every in zip(tuned, full, strict=True))
    assert both >= 0.97 * max(sum(map(len, tuned)), sum(map(len, full))) > 500
