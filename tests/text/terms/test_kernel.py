"""The compiled kernel against the plain Python that defines it, for every feature spec."""

import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.text.languages import LANGUAGES, load_language
from sdams_spark.text.terms.specs import PHRASES, WORDS, current_spec, feature_spec
from sdams_spark.text.terms.term import Terms
from sdams_spark.text.terms.vocabulary import Vocabulary, count_terms, count_words

SPECS = [
    *(feature_spec(name, version) for name in (PHRASES, WORDS) for version in (1, 2, 3)),
    feature_spec(PHRASES, 2, "ja"),
    *(current_spec(code) for code in LANGUAGES if code != "en"),
]
ODD = [
    ".",
    ",",
    "!",
    "?!",
    " - ",
    "\n",
    "\u00a0",
    ":)",
    "👍🏽",
    "2/10",
    "ＷＯＷ",
    "soooo",
    "é",
    "\0",
    "\nCons: ",
]


def jumbled(spec, seed, count=300):
    """Texts of the language's own special words and phrases, among ordinary and odd ones."""
    rng, language = random.Random(seed), load_language(spec.language, spec.version)
    special = list(language.phrases())
    turning = [*language.trailing_negators, *language.word_negators, *language.clause_negators]
    kinds = (
        special[:: len(special) // 60 + 1],
        [*language.negators, *language.modal_negators, *turning],
        [*language.contrasts, *language.concessions, *language.degrees, *language.wishes],
        list(language.seeds)[:12],
        list(language.seeds)[:12],
        ODD,
    )
    spaces = [" "] * 9 * language.spaced + [""]
    return [
        "".join(rng.choice(rng.choice(kinds)) + rng.choice(spaces) for _ in range(length))
        for length in rng.choices([0, 1, 2, 5, 12, 60], k=count)
    ]


def assert_kernel_equals_reference(spec, texts, seed=0):
    rng, arrow = np.random.default_rng(seed), pa.array(texts, pa.string())
    texts = [spec.as_read(pa.array([text or ""]))[0].as_py() for text in texts]
    expected = [spec.terms(text) for text in texts]
    everything = sorted({term for terms in expected for term in terms})
    assert sorted(count_terms(spec, [arrow])[0].to_list()) == everything

    known = [term for term in everything if rng.random() < 0.7]
    weights = dict(zip(known, rng.normal(size=len(known)), strict=True))
    vocabulary = Vocabulary(spec, Terms.of(known))
    rows = vocabulary.encode(arrow).terms
    read = spec.as_read(arrow)
    sums, lengths, counts = vocabulary.scanner.sum_weights(read, np.array([*weights.values()]))
    for at, terms in enumerate(expected):
        held = {term: emphasis for term, emphasis in terms.items() if term in weights}
        entries = slice(*rows.indptr[at : at + 2])
        assert [known[column] for column in rows.indices[entries]] == list(held), texts[at]
        assert np.allclose(rows.data[entries], list(held.values())), texts[at]
        assert sums[at] == pytest.approx(sum(weights[t] * by for t, by in held.items()), abs=1e-12)
        assert (lengths[at], counts[at]) == (len(spec.tokens(texts[at])), len(held))


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.id)
def test_on_each_specs_own_words(spec):
    assert_kernel_equals_reference(spec, [None, *jumbled(spec, seed=0)])


@given(st.sampled_from(SPECS[:3]), st.lists(st.text(max_size=30), min_size=1, max_size=5))
def test_on_any_text(spec, texts):
    assert_kernel_equals_reference(spec, texts)


def test_a_slice_and_a_batch_of_many_new_pieces():
    spec = current_spec()
    texts = pa.array([f"w{n}a w{n}b not good" for n in range(40_000)])[7:]
    vocabulary = Vocabulary(spec, Terms.of(spec.terms("w9a, w39999b, not good")))
    rows = vocabulary.encode(texts).terms.toarray()
    assert [np.flatnonzero(rows[:, at]).tolist() for at in (0, 1)] == [[2], [39_992]]
    assert rows[:, 2].all()


@pytest.mark.parametrize("version", [1, 2])
def test_word_counts_equal_a_plain_python_count(version):
    spec = feature_spec(PHRASES, version)
    texts = jumbled(spec, seed=1)
    plain = feature_spec(WORDS, version)
    expected = Counter(word for text in texts for word in plain.tokens(text) if word not in ".,!?")
    words, counts = count_words(spec, pa.array(texts))
    assert dict(zip(words.to_pylist(), counts.tolist(), strict=True)) == expected
