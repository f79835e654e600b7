"""`aspects` and `insights`: how right they are, on real reviews and on simulated counts."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.stats import spearmanr

from benchmarks.aspect_weights import Part, annotated, figures, fit, overlap, save
from benchmarks.measuring import Bench, Measured, measure
from benchmarks.simulated import Trouble, simulated_counts, simulated_outcomes
from sdams_spark import api
from sdams_spark.insights.result import Insights
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.sections import ParseSettings, ScoreSettings
from sdams_spark.stats.changes import find_changes
from sdams_spark.stats.counts import COMPLAINT
from sdams_spark.stats.groups import MIN_RANKED
from sdams_spark.stats.impact import estimate_costs, shrunk
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store

_PLANTED = "group == 'british-airways' and date >= '2014-03'"
_COMPLAINTS = (
    "The wifi was terrible.",
    "Useless wifi.",
    "The wifi was slow and kept dropping.",
    "Awful wifi connection.",
)
_CORPORA = {
    "2,000 reviews a month that vary by 2 points": {"groups": 1, "reviews": 2000, "sigma": 0.07},
    "every row twice": {"copies": 2},
    "overdispersion, copies, and groups that come and go": {
        "groups": 8,
        "months": 24,
        "sigma": 0.07,
        "copies": 2,
        "turnover": True,
    },
    "thin groups, with copies": {
        "groups": 20,
        "months": 36,
        "reviews": 3,
        "copies": 2,
        "turnover": True,
    },
    "6,000 a month that vary by 4 points": {
        "groups": 6,
        "reviews": 1000,
        "sigma": 0.15,
        "turnover": True,
    },
}
_LATE = range(6, 12)
_TROUBLES = {
    "lasting, in a group": [Trouble(_LATE, 0.2, theme=7, group=0)],
    "passing, in a group": [Trouble(range(3, 6), 0.2, theme=7, group=0)],
    "a fall in all groups": [Trouble(_LATE, 0.3)],
    "two themes at once": [Trouble(_LATE, 0.2, theme, group=0) for theme in (7, 9)],
    "two groups at once": [Trouble(_LATE, 0.2, 7, group) for group in (0, 1)],
    "two spikes": [Trouble(range(month, month + 1), 0.2, theme=7) for month in (2, 11)],
    "two falls": [Trouble(range(4, 12), 0.3), Trouble(range(8, 12), 0.4)],
}
_DECLINES = {
    "by half in three years of 500 reviews": (0.5, {"groups": 1, "months": 36, "reviews": 42}),
    "by a fifth in two years of 2,400, in four groups": (0.2, {"months": 24, "reviews": 50}),
    "by a seventh in a year of 24,000": (0.14, {"groups": 1, "reviews": 2000}),
}
_SEEDS = range(1000, 1100)
"""The thresholds were chosen on others."""


def aspects_against_annotations(bench: Bench) -> dict[str, Any]:
    """On the test split. The models see Blitzer's labels, and the other splits' text."""
    from sdams_spark.parse.opinions.candidates import find_opinions

    reviews = pd.read_parquet(bench.data / "aspects.parquet")
    reviews["category"] = "dmaste " + reviews["domain"]  # Blitzer has electronics too.
    store, output = bench.fresh("aspects-store"), bench.fresh("aspects")
    test = reviews.query("split == 'test'").reset_index(drop=True)

    def as_input(rows: pd.DataFrame) -> list[object]:
        rows[["category", "text"]].assign(row=rows.index).to_parquet(bench.work / "dmaste.parquet")
        return [bench.work / "dmaste.parquet", "--domain-column", "category"]

    sdams("refresh", "--store", store, *bench.sources)
    sdams(
        "run",
        "--store",
        store,
        "--append",
        "--unlabeled",
        *as_input(reviews.query("split != 'test'")),
    )
    sdams("aspects", "--store", store, "--output", output, "--input", *as_input(test))
    mentions = pd.read_parquet(output).rename(columns={"aspect_score": "score"})

    opened = Store(open_storage(str(store), None))
    models = RunModels.load(opened, opened.manifest(), ScoreSettings())
    parts = [
        Part.of(own, find_opinions(pa.array(own["text"]), ParseSettings()), models.lexicon(name))
        for (name, _), own in reviews.groupby(["category", "split"])
    ]
    save(fit(parts), bench.work / "weights.json")
    apart = [
        part.overlap(fit(parts, without=part.domain)) for part in parts if part.split == "test"
    ]
    return {
        "with no aspect label from the category": figures(apart),
        "the command, with the shipped weights": figures([overlap(mentions, annotated(test))]),
    }


def on_simulated_counts(_: Bench) -> dict[str, Any]:
    """Each figure is out of a hundred corpora."""

    def is_told_once(seed: int, troubles: list[Trouble]) -> bool:
        changes = find_changes(simulated_counts(seed, *troubles, reviews=100, sigma=0.07))
        told = [
            (c.group, c.theme, c.periods if c.shape == "spike" else range(c.start, 12))
            for c in changes
        ]
        return sorted(map(str, told)) == sorted(str((t.group, t.theme, t.months)) for t in troubles)

    def decline_leads(seed: int, share: float, corpus: dict[str, int]) -> bool:
        decline = Trouble(range(corpus.get("months", 12)), share, is_gradual=True)
        first = find_changes(simulated_counts(seed, decline, sigma=0.07, **corpus))[:1]
        return [(c.group, c.theme, c.is_rise) for c in first] == [(None, None, False)]

    def held(seed: int, reviews: int, is_linear: bool) -> np.ndarray:
        said, outcome, truth = simulated_outcomes(seed, reviews, is_linear)
        costs = shrunk(estimate_costs(said, np.zeros(reviews, int), outcome))
        _, low, high = costs.impact(said[:, :, COMPLAINT].sum(axis=0), reviews, 1 - outcome.mean())
        return (low <= truth) & (truth <= high)

    return {
        "with no change, one is reported; and one that is not called a change of mix": {
            name: [sum(map(bool, runs)), sum(any(not c.is_mix for c in run) for run in runs)]
            for name, corpus in _CORPORA.items()
            for runs in [[find_changes(simulated_counts(seed, **corpus)) for seed in _SEEDS]]
        },
        "a slow decline is the first change": {
            name: sum(decline_leads(seed, *decline) for seed in _SEEDS)
            for name, decline in _DECLINES.items()
        },
        "just the planted changes are told, with their groups and periods": {
            name: sum(is_told_once(seed, troubles) for seed in _SEEDS)
            for name, troubles in _TROUBLES.items()
        },
        "each theme's range holds its impact": {
            f"{reviews} reviews, {'linear' if is_linear else 'logistic'}": sum(
                held(seed, reviews, is_linear).astype(int) for seed in _SEEDS
            ).tolist()
            for reviews in (400, 3000)
            for is_linear in (True, False)
        },
    }


def airlines_from_text_alone(bench: Bench) -> dict[str, Any]:
    """No label and no title, against the reviewers' own recommendations from 2012 on."""
    found: dict[str, Any] = {}
    for name in ("seat", "lounge"):
        rows = _skytrax(bench, name)
        (unaided := _insights(rows)).save(bench.fresh(f"airlines-{name}"))
        rated = _insights(rows, label_column="recommended")
        found[name] = _against_recommendations(unaided.summary, rows) | _impacts(unaided, rated)
        found[name]["changes"] = unaided.changes.to_dict("records")

    rows, rng = _skytrax(bench, "lounge"), np.random.default_rng(0)
    is_planted = rows.eval(_PLANTED) & (rng.random(len(rows)) < 0.5)
    complaints = np.where(is_planted, rng.choice(_COMPLAINTS, len(rows)), "")
    changes = _insights(rows.assign(text=rows["text"] + " " + complaints)).changes
    return found | {
        "planted": {"reviews": int(is_planted.sum()), "changes": changes.to_dict("records")}
    }


def with_shuffled_dates(bench: Bench) -> dict[str, Any]:
    """The changes that are reported, which should be none."""
    employees = pd.read_parquet(bench.data / "employees.parquet")
    sets = {
        "lounges": _skytrax(bench, "lounge"),
        "seats": _skytrax(bench, "seat"),
        "employees": employees.assign(text=employees["pros"] + "\n" + employees["cons"]),
        "tweets": pd.read_parquet(bench.data / "complaints.parquet"),
    }
    rng = np.random.default_rng(0)
    shuffled = {
        name: rows.assign(date=rng.permutation(rows["date"])) for name, rows in sets.items()
    }
    return {name: _insights(rows).changes.to_dict("records") for name, rows in shuffled.items()}


def sdams(*arguments: object) -> Measured:
    return measure("sdams_spark", *arguments)


def _skytrax(bench: Bench, name: str) -> pd.DataFrame:
    rows = pd.read_csv(bench.data / f"formats/skytrax-{name}.csv").query("date >= '2012'")
    columns = {"airline_name": "group", "content": "text"}
    return rows.rename(columns=columns)[["group", "date", "text", "recommended"]]


def _insights(rows: pd.DataFrame, **more: Any) -> Insights:
    settings = {"insights.ratings": "label_column" in more}
    return api.insights(
        rows, by="group", date_column="date", text_column="text", settings=settings, **more
    )


def _impacts(unaided: Insights, rated: Insights) -> dict[str, Any]:
    """How well the order from the ratings is matched, and by counting complaints alone."""
    ours, truth = (each.themes.query("group == ''").set_index("theme") for each in (unaided, rated))
    agreement = ours[["impact", "criticised"]].corrwith(truth["impact"], method="spearman")
    return {"themes": len(ours), "spearman of": agreement.round(2).to_dict()}


def _against_recommendations(summary: pd.DataFrame, reviews: pd.DataFrame) -> dict[str, Any]:
    totals = summary.query("period == ''").set_index("group")
    overall, ranked = totals.loc[""], totals.drop("").query(f"reviews >= {MIN_RANKED}")
    truth = reviews.groupby("group")["recommended"].mean()[ranked.index]
    return {
        "airlines": len(ranked),
        "spearman": round(spearmanr(ranked["positive_share"], truth).statistic, 3),
        "within their range": int(truth.between(ranked["low"], ranked["high"]).sum()),
        "overall": overall[["positive_share", "low", "high"]].tolist(),
        "recommended": round(reviews["recommended"].mean(), 3),
    }
