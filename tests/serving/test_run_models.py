from dataclasses import replace

import numpy as np
import pytest

from sdams_spark.serving.run_models import RunModels
from sdams_spark.serving.verdicts import neutral_band
from sdams_spark.settings.sections import ScoreSettings
from tests.helpers import open_store


def test_many_domains_are_each_opened_once(trained):
    store = open_store(trained)
    models = RunModels.load(store, store.manifest(), ScoreSettings())
    kitchen = models.stored("kitchen")
    records = (kitchen.record.model_copy(update={"intercept": n}) for n in range(40))
    many = replace(
        models, by_domain={str(n): replace(kitchen, record=each) for n, each in enumerate(records)}
    )
    first, again = ([many.lexicon(domain) for domain in many.by_domain] for _ in range(2))
    assert [each.model.intercept for each in first] == list(range(40))
    assert all(a is b for a, b in zip(first, again, strict=True))


@pytest.mark.parametrize("share", [None, 0.0, 0.2, 0.5, 0.85, 1.0])
def test_the_neutral_band_leans_against_the_commoner_class_and_always_holds_zero(share):
    low, high = neutral_band(share)
    assert -3 < low < 0 < high < 3
    assert np.sign(low + high) == np.sign(0.5 - (0.5 if share is None else share))
