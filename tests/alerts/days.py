"""Invented days of reviews, judged without Spark."""

from collections import Counter
from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from sdams_spark.alerts.features import read_features
from sdams_spark.alerts.judge import Judge
from sdams_spark.alerts.schedule import Schedule
from sdams_spark.reading.mentions import read_reviews
from sdams_spark.settings.sections import AlertsSettings

MONDAY = date(2026, 1, 5)
GROUPS = ("Leeds", "York", "Hull", "Bath")
_RANKS = 1 / np.arange(10, 610)
_WORDS = np.array([a + b + c + "ok" for a in "bdfgklmnpr" for b in "aeiouy" for c in "bdfgklmnpr"])
CAPTCHA = ("the captcha spins", "a captcha blocks me", "stuck on captchas", "captcha again")
SIREN = ("a siren plays", "that siren woke us", "sirens at night")


def day(number):
    return MONDAY + timedelta(number)


def ordinary(rng, number, count=120, negative=0.25, groups=GROUPS):
    """(day, group, text): a verdict, and some words that mean nothing."""
    words = rng.choice(_WORDS, (count, 4), p=_RANKS / _RANKS.sum())
    verdicts = np.where(rng.random(count) < negative, "This is terrible.", "This is great.")
    return [
        (day(number), groups[at % len(groups)], f"{verdict} It is the {' '.join(own)}")
        for at, (verdict, own) in enumerate(zip(verdicts, words, strict=True))
    ]


def history(rng, days=21, **details):
    return [row for number in range(days) for row in ordinary(rng, number, **details)]


def saying(rng, number, count, wording=CAPTCHA, groups=GROUPS):
    return [
        (
            day(number),
            groups[at % len(groups)],
            f"{wording[at % len(wording)]}. It is the {' '.join(rng.choice(_WORDS, 3))}",
        )
        for at in range(count)
    ]


def judge_of(models, rows, masks=True, **settings):
    days, groups, texts = zip(*rows, strict=True)
    features = read_features(models, "kitchen", read_reviews(models, "kitchen", pa.array(texts)))
    own = {
        "day": days,
        "group": groups,
        "copies": [1] * len(rows),
        "draw": [0.0] * len(rows),
    }
    reviews = pa.table(own | dict(zip(features.column_names, features.columns, strict=True)))
    return Judge(
        models, "kitchen", Schedule(Counter(days), AlertsSettings(**settings)), reviews, masks
    )
