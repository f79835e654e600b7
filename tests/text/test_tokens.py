from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.text.features import NEGATIONS, Vocabulary, frequent_terms, presence_matrix
from sdams_spark.text.markup import MAX_REVIEW_CHARS, plain_text
from sdams_spark.text.sentences import split_sentences
from sdams_spark.text.tokens import MARKS, count_words, tokenise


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


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("=+-@'~/ "), max_size=30))
def test_no_token_looks_like_a_formula_or_a_marked_term(text):
    for token in tokens(text)[0]:
        assert token[0] not in "=+-@~" and "/" not in token and " " not in token


def plain_python_terms(words):
    terms, scope = [], 0
    for word, following in zip(words, [*words[1:], "."], strict=False):
        if word in MARKS:
            scope = 0
            terms += [word] if word != "." else []
            continue
        marked = f"~{word}" if scope else word
        terms.append(marked)
        if following not in MARKS:
            terms.append(f"{marked} {following}")
        scope = 3 if word in NEGATIONS else max(scope - 1, 0)
    return terms


def test_negated_praise_shares_no_term_with_the_praise():
    texts = pa.array(["very clean", "not very clean"])
    terms = frequent_terms([texts], 1, 1000)
    rows = Vocabulary(terms).encode(texts).terms.toarray()
    assert [set(terms.filter(row == 1).to_pylist()) for row in rows] == [
        {"very", "clean", "very clean"},
        {"not", "not very", "~very", "~clean", "~very clean"},
    ]


WORDS = st.lists(
    st.sampled_from(["not", "never", "good", "bad", "very", "it", ".", "!"]), max_size=12
)


@given(st.lists(WORDS, min_size=1, max_size=5), st.integers(1, 2))
def test_features_equal_a_plain_python_count(reviews, min_count):
    texts = pa.array([" ".join(words) for words in reviews])
    counts = Counter(term for words in reviews for term in plain_python_terms(words))
    terms = frequent_terms([texts], min_count, 1000)
    assert set(terms.to_pylist()) == {term for term, n in counts.items() if n >= min_count}

    documents = Vocabulary(terms).encode(texts)
    for row, words in zip(documents.terms.toarray(), reviews, strict=True):
        expected = {term for term in plain_python_terms(words) if counts[term] >= min_count}
        assert set(terms.filter(row == 1).to_pylist()) == expected
    assert documents.lengths.tolist() == [max(len(words), 1) for words in reviews]
    words, totals = count_words(texts)
    expected = Counter(word for each in reviews for word in each if word not in MARKS)
    assert dict(zip(words.to_pylist(), totals, strict=True)) == expected


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("good<br />bad", "good bad"),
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


@given(st.lists(st.lists(st.integers(-1, 6), max_size=8), max_size=6))
def test_a_row_holds_each_known_column_once(rows):
    columns = np.array([column for row in rows for column in row], np.int32)
    found = presence_matrix(columns, np.cumsum([0, *map(len, rows)]), 7)
    assert found.nnz == sum(len({*row} - {-1}) for row in rows)
    assert found.toarray().tolist() == [[column in row for column in range(7)] for row in rows]
