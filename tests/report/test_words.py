import numpy as np
import pandas as pd

from sdams_spark.learn.training import train_lexicons
from sdams_spark.report.flips import flipping_words
from sdams_spark.report.words import largest_moves
from sdams_spark.settings.job import Settings
from tests.helpers import domain_text, planted_reviews


def test_only_a_word_with_evidence_on_both_sides_is_said_to_flip():
    rng = np.random.default_rng(0)
    texts = {}
    for name, sign in (("ovens", 1), ("phones", -1)):
        good, bad = ["great", "nice", "fine"], ["awful", "poor", "bad"]
        (good if sign > 0 else bad).append("hot")
        reviews = planted_reviews(rng, 600, good, bad)
        reviews += [(f"Heavy, number {at}", sign) for at in range(5)]
        reviews = [(f"{text} {rng.choice(['he', 'my', 'put'])}", y) for text, y in reviews]
        texts[name] = domain_text(name, reviews)
    trained = train_lexicons(list(texts.values()), list(texts), Settings())
    lexicons = {name: model.lexicon for name, model in trained.models.items()}

    ((word, (praise, blame)),) = flipping_words(lexicons, texts, sample=4000, count=8).items()
    assert (word, praise.domain, blame.domain) == ("hot", "ovens", "phones")
    assert praise.reviews == sum("hot" in text for text in texts["ovens"].labeled.to_pylist())
    assert praise.share > 0.7 > 0.3 > blame.share
    assert praise.sentences and all("hot" in each for each in praise.sentences + blame.sentences)


def test_a_word_that_left_the_model_is_not_among_its_changes():
    before = pd.Series({"okonkwo": 9.0, "good": 1.0, "same": 0.5})
    after = pd.Series({"good": 2.0, "same": 0.5, "new": -3.0})
    assert largest_moves(before, after, 5) == [("new", 0.0, -3.0), ("good", 1.0, 2.0)]
