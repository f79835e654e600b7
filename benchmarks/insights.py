"""`aspects` and `insights`: how right they are, how fast, and how much memory they take."""

import html
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.stats import spearmanr

import sdams_spark.api
from benchmarks.aspect_weights import Part, annotated, figures, fit, overlap, save
from benchmarks.measuring import DOMAINS, Bench, Measured, measure
from sdams_spark.insights.result import Insights
from sdams_spark.insights.stats.groups import MIN_RANKED
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.parse import ParseSettings
from sdams_spark.settings.score import ScoreSettings
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store

_FLIGHTS = ("seat", "lounge")
_PLANTED = "airline_name == 'british-airways' and date >= '2014-03'"
_COMPLAINTS = (
    "The blanket was dirty.",
    "Terrible blankets.",
    "They gave us a filthy, smelly blanket.",
    "The blankets were awful.",
)
_SHUFFLES = 3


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


def airlines_from_text_alone(bench: Bench) -> dict[str, Any]:
    """No label and no title, against the reviewers' own recommendations from 2012 on."""
    files = {name: pd.read_csv(bench.data / f"formats/skytrax-{name}.csv") for name in _FLIGHTS}
    reviews = {name: rows.query("date >= '2012'") for name, rows in files.items()}
    texts = {name: rows["content"] for name, rows in reviews.items()}
    models = sdams_spark.api.fit(unlabeled=texts, store=bench.fresh("airlines-store"))

    def insights(domain: str, rows: pd.DataFrame) -> Insights:
        shown = rows[["airline_name", "date", "content"]]
        return models.insights(shown, domain, by="airline_name", date_column="date")

    found: dict[str, Any] = {}
    for name, rows in reviews.items():
        (result := insights(name, rows)).save(bench.fresh(f"airlines-{name}"))
        found[name] = _against_recommendations(result.summary, rows) | {"changes": _news(result)}

    rows, rng = reviews["lounge"], np.random.default_rng(0)
    is_planted = rows.eval(_PLANTED) & (rng.random(len(rows)) < 0.5)
    complaints = np.where(is_planted, rng.choice(_COMPLAINTS, len(rows)), "")
    planted = rows.assign(content=rows["content"] + " " + complaints)
    shuffled = (planted.assign(date=rng.permutation(rows["date"])) for _ in range(_SHUFFLES))
    return found | {
        "planted": {
            "reviews": int(is_planted.sum()),
            "changes": _news(insights("lounge", planted)),
        },
        "changes with shuffled dates": [_news(insights("lounge", each)) for each in shuffled],
    }


def against_stock_spacy(bench: Bench) -> dict[str, Any]:
    """The four pools, for the first time and again."""
    store = _store_with_a_model(bench)
    inputs = [f"--input={domain}={bench.pool(domain)}" for domain in DOMAINS]
    call = ["--store", store, "--use-global-model", *inputs]
    first, again = (sdams("insights", *call, "--output", bench.fresh("pools-page")) for _ in "12")
    aspects = sdams("aspects", *call, "--output", bench.fresh("pools-aspects"))
    stock = bench.stock_spacy
    return {
        "insights": vars(first),
        "insights again": vars(again),
        "aspects, once parsed": vars(aspects),
        "stock spaCy": {"seconds": stock, "ratio": stock / first.seconds},
    }


def memory_on_a_million(bench: Bench) -> dict[str, Any]:
    """Rows in 200 groups and 60 months.

    They repeat 5,000 real texts, so that the parse, which is the executors' work, stays short.
    """
    store, rng, found = _store_with_a_model(bench), np.random.default_rng(0), {}
    texts = pd.read_json(bench.pool("kitchen"), lines=True, nrows=5000)["text"]
    for size in (100_000, 1_000_000):
        days = np.datetime64("2021-01-01") + rng.integers(5 * 365, size=size)
        rows = {"text": rng.choice(texts, size), "shop": rng.integers(200, size=size), "day": days}
        pd.DataFrame(rows).astype({"day": str}).to_parquet(
            file := bench.work / "many.parquet", row_group_size=20_000
        )
        flags = ["--output", bench.fresh("many"), "--by", "shop", "--date-column", "day"]
        call = ["--store", store, "--use-global-model", f"--input=kitchen={file}", *flags]
        found[f"{size:,} reviews"] = vars(sdams("insights", *call))
    return found


def sdams(*arguments: object) -> Measured:
    return measure("sdams_spark", *arguments)


def _store_with_a_model(bench: Bench) -> Path:
    """A fresh copy, which has parsed nothing."""
    if not (trained := bench.work / "insights-model").exists():
        sdams("run", "--store", trained, "--no-graph", *bench.sources)
    return shutil.copytree(trained, bench.fresh("insights-store"))


def _against_recommendations(summary: pd.DataFrame, reviews: pd.DataFrame) -> dict[str, Any]:
    totals = summary.query("period == ''").set_index("group")
    overall, ranked = totals.loc[""], totals.drop("").query(f"reviews >= {MIN_RANKED}")
    truth = reviews.groupby("airline_name")["recommended"].mean()[ranked.index]
    return {
        "airlines": len(ranked),
        "spearman": round(spearmanr(ranked["positive_share"], truth).statistic, 3),
        "within their range": int(truth.between(ranked["low"], ranked["high"]).sum()),
        "overall": overall[["positive_share", "low", "high"]].tolist(),
        "recommended": round(reviews["recommended"].mean(), 3),
    }


def _news(result: Insights) -> list[str]:
    """What the page says has changed, each thing once."""
    said = re.findall(r'<p class="news.*?>(.*?)</p>', result.html, re.DOTALL)
    plain = (" ".join(html.unescape(re.sub("<.*?>", "", each)).split()) for each in said)
    return list(dict.fromkeys(plain))
