import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

from sdams_spark.learn.domain_text import encode_domains
from sdams_spark.learn.similarity import sentiment_similarity, term_similarity
from tests.helpers import domain_text

PAIRS = [("fast", "quiet", 3, 1), ("cheap", "good", 0, 2), ("hot", "noisy", 5, 0)]


def encoded(*graphs):
    return encode_domains([domain_text(str(n), pairs=pairs) for n, pairs in enumerate(graphs)])[1]


def test_term_similarity_matches_scipy():
    _, (m, n) = encode_domains(
        [domain_text("m", unlabeled=["a a b c"]), domain_text("n", unlabeled=["a c c d"])]
    )
    assert term_similarity(m, n) == pytest.approx(
        1 - jensenshannon([2, 1, 1, 0], [1, 0, 2, 1], 2) ** 2
    )


def test_sentiment_similarity_matches_equation_3():
    m, n = encoded(
        PAIRS, [("fast", "quiet", 2, 0), ("cheap", "good", 3, 0), ("dull", "slow", 1, 0)]
    )
    shared = abs(0.5 + 1) * min(4, 2) + abs(-1 + 1) * min(2, 3)
    total = (0.5 * 4 + 2 + 5) + (2 + 3 + 1)
    assert sentiment_similarity(m, n, normalised=False) == pytest.approx(shared / total)


def test_only_raw_counts_collapse_at_unequal_sizes():
    m, n = encoded(
        PAIRS, [(a, b, 50 * coherent, 50 * opposite) for a, b, coherent, opposite in PAIRS]
    )
    assert sentiment_similarity(m, n) == pytest.approx(1)
    assert sentiment_similarity(m, n, normalised=False) < 0.04


def test_an_empty_domain_is_like_nothing():
    m, n = encoded(PAIRS, [])
    assert np.array([sentiment_similarity(m, n), term_similarity(m, n)]).tolist() == [0, 0]
