import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit, logit

from sdams_spark.alerts.forecast import Window, forecast


@pytest.mark.parametrize(
    ("rate", "sigma", "periods"),
    [(0.002, 0, 30), (0.03, 0.2, 30), (0.1, 0.4, 30), (0.6, 0.2, 30), (0.01, 0.1, 3)],
)
def test_a_chance_of_one_in_a_hundred_comes_about_that_often_at_most(rate, sigma, periods):
    rng, features = np.random.default_rng(0), 1500
    ages = np.repeat(np.arange(periods), [300, *rng.integers(50, 300, periods - 1)])
    rates = expit(logit(rate) + rng.normal(0, sigma, (periods, features)))
    matrix = sparse.csr_array(rng.random((len(ages), features)) < rates[ages], dtype=np.float32)
    rows, ones = np.arange(len(ages)), np.ones(len(ages))
    found = forecast(
        Window(rows, ages, ages % 7, 0 * ages, rows, ones, ones, ones), matrix, "theme"
    )
    assert np.mean(found.p_values <= 0.01) <= 0.02
    assert found.counts == pytest.approx(matrix[ages == 0].sum(axis=0))
    assert np.median(found.rates) == pytest.approx(rate, rel=0.2)
