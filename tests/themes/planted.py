"""Synthetic reviews of an airline, whose subjects are known."""

import random
from collections import Counter
from dataclasses import replace

import pyarrow as pa

from sdams_spark.learn.training import train_lexicons
from sdams_spark.reading.mentions import read_reviews
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.workflow.guidance import Guidance
from sdams_spark.workflow.training import as_stored, with_themes
from tests.helpers import domain_text

# The things, what goes with them, and how they are blamed and praised.
SUBJECTS = {
    "bags": ("luggage suitcase baggage", "carousel handlers", "lost damaged", "intact"),
    "food": ("meal sandwich breakfast", "trolley galley", "stale bland", "delicious"),
    "crew": ("crew stewardess steward", "uniform greeting", "rude arrogant", "friendly"),
    "wifi": ("wifi internet signal", "laptop browser", "slow unreliable", "fast"),
}
LATER = {"refunds": ("refund voucher reimbursement", "bank invoice", "refused delayed", "prompt")}
VERDICTS = {False: ("Never again.", "This airline is terrible."), True: ("I love this airline.",)}


def reviews(count, seed=0, subjects=SUBJECTS):
    """(text, {subject: side}, whether it is positive)."""
    rng, found = random.Random(seed), []
    for _ in range(count):
        is_positive, sentences, sides = rng.random() < 0.4, [], {}
        for name in rng.sample(sorted(subjects), 2):
            things, company, blame, praise = map(str.split, subjects[name])
            sides[name] = 1 if (rng.random() < 0.9) == is_positive else -1
            judged = rng.choice(praise if sides[name] > 0 else blame)
            where = rng.choice(
                ("", f" near the {rng.choice(company)}", f" for my {rng.choice(company)}")
            )
            sentences.append(f"The {rng.choice(things)}{where} was {judged}.")
        found.append(
            (" ".join([*sentences, rng.choice(VERDICTS[is_positive])]), sides, is_positive)
        )
    return found


def models_of(texts, given=(), before=None, language="en", coded=(), only_given=False, **settings):
    """As a run makes them, for the domain `flights`."""
    sample = replace(domain_text("flights", unlabeled=texts), language=language)
    trained = train_lexicons([sample], ["flights"], Settings()).models["flights"]
    models = RunModels("run", {"flights": as_stored(trained, "sdams-plus", "run")}, None)
    guidance = Guidance([], {"": list(given)}, list(coded), only_given)
    return with_themes(models, [sample], Settings(**settings), guidance, before)


def texts_of(rows):
    return [text for text, *_ in rows]


def as_arrow(texts):
    return pa.array(texts, pa.string())


def counts(models, texts, side=None):
    """How many of the texts have each theme, on one side or on any."""
    mentions = read_reviews(models, "flights", as_arrow(texts)).mentions.to_pylist()
    own = {(m["row"], m["theme"]) for m in mentions if m["theme"] and side in (None, m["side"])}
    return Counter(theme for _, theme in sorted(own))
