"""The parser's tokens, which are also those of the first feature spec; markup; sentences."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.parse.pipeline import split_sentences
from sdams_spark.text.markup import MAX_REVIEW_CHARS, plain_text
from sdams_spark.text.terms.tokeniser_1 import tokenise


def tokens(*texts):
    return tokenise(pa.array(texts, pa.string())).to_lists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It DOESN'T work", "it does not work"),
        ("It doesn’t work", "it does not work"),
        ("it does n't work", "it does not work"),
        ("can't won't cannot dont", "can not will not can not do not"),
        ("easy-to-use, 'cheap'", "easy-to-use . cheap"),
        ("Great!Really?", "great ! really ?"),
        ("naïve café 👍", "naïve café 👍"),
        ("=SUM(A1) +1 @you -x", "sum . a1 . 1 you x"),
        ("good\u00a0value", "good value"),
        ("x" * 1_000_000 + " fine", "fine"),
    ],
    ids=lambda value: value[:20],
)
def test_tokens(text, expected):
    assert tokens(text) == [expected.split()]


@given(st.lists(st.text(max_size=30), max_size=6))
def test_a_text_has_the_same_tokens_in_any_batch(texts):
    assert tokens(*texts) == [tokens(text)[0] for text in texts]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("good<br />bad<i>x", "good\t\t\nbad x"),
        ("salt &amp;amp; pepper &#34;ok&#34;", 'salt & pepper "ok"'),
        ("I <3 it, a < b > c, cheap&nothing", "I <3 it, a < b > c, cheap&nothing"),
        ('<a href="x">link</a>', " link "),
        (None, None),
    ],
)
def test_markup(written, plain):
    assert plain_text(pa.array([written], pa.string())).to_pylist() == [plain]


def test_long_text_is_cut():
    assert len(plain_text(pa.array(["é" * 200_000]))[0].as_py()) == MAX_REVIEW_CHARS


@given(st.lists(st.text("ab A.!\n", max_size=40).map(lambda text: text * 40), max_size=4))
def test_sentences_keep_every_character_in_its_row(texts):
    sentences, rows = split_sentences(pa.array(texts, pa.string()))
    for row, text in enumerate(texts):
        own = sentences.filter(np.array(rows == row)).to_pylist()
        assert "".join("".join(own).split()) == "".join(text.split())
