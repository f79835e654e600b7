"""What `alerts` tells on real days, on shuffled ones and on planted incidents, and its speed.

Only the speed is measured through Spark. The rest reads each review once, and judges it many times.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.measuring import RUNS, Bench, measure, median_run
from sdams_spark.alerts.alert import Alert
from sdams_spark.alerts.features import read_features
from sdams_spark.alerts.judge import Judge
from sdams_spark.alerts.schedule import Schedule
from sdams_spark.reading.mentions import read_reviews
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.sections import AlertsSettings, ScoreSettings
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store

TRAINED_BEFORE = {
    "instagram": date(2024, 10, 4),
    "threads": date(2023, 7, 7),
    "airlines": date(2015, 2, 19),
}
_OUTAGE, _START = date(2024, 10, 4), date(2026, 1, 1)
_A_DAY, _GROUPS, _TRIALS = 1000, 10, 100
_OPENERS = ("", "", "", "Ugh. ", "Hello, ", "Since today: ", "Not happy. ", "Long time user here. ")
_CLOSERS = ("", "", ".", "!", ". Please fix", ". Anyone else?", ". So annoying", ". Help")


@dataclass(frozen=True)
class Corpus:
    name: str
    models: RunModels
    rows: pd.DataFrame
    """day, group, text."""

    @cached_property
    def features(self) -> pa.Table:
        return self.read(self.rows["text"])

    def read(self, texts: Any) -> pa.Table:
        read = read_reviews(self.models, self.name, pa.array(texts, pa.string()))
        return read_features(self.models, self.name, read)

    def alerts(
        self, features: pa.Table, days: Any, groups: Any, last_only: bool = False
    ) -> list[list[Alert]]:
        """Of each day that can be judged."""
        more = {
            "day": list(days),
            "group": list(groups),
            "copies": np.ones(len(features)),
            "draw": np.zeros(len(features)),
        }
        reviews = pa.table(dict(zip(features.column_names, features.columns, strict=True)) | more)
        schedule = Schedule(Counter(days), AlertsSettings(max_reviews=10**6))
        judge = Judge(self.models, self.name, schedule, reviews, masks=True)
        judged = sorted(schedule.days)
        return [judge.alerts(day) for day in judged[-last_only:] if schedule.can_judge(day)]


def real_rows(data: Path) -> dict[str, pd.DataFrame]:
    apps = pd.read_parquet(data / "app-reviews.parquet").rename(columns={"version": "group"})
    sets = dict(list(apps.groupby("app"))) | {
        "airlines": pd.read_parquet(data / "complaints.parquet")
    }
    return {
        name: rows.assign(
            day=pd.to_datetime(rows["date"]).dt.date, group=rows["group"].fillna("(blank)")
        )[["day", "group", "text"]].dropna()
        for name, rows in sets.items()
    }


@cache
def _corpora(data: Path, work: Path) -> dict[str, Corpus]:
    """With models that learnt from the first days alone, and from no label."""
    sets, store = real_rows(data), Bench(data, work).fresh("alerts-store")
    for name, rows in sets.items():
        rows[rows["day"] < TRAINED_BEFORE[name]][["text"]].to_parquet(
            work / f"early-{name}.parquet"
        )
    inputs = [f"--unlabeled={name}={work}/early-{name}.parquet" for name in sets]
    measure("sdams_spark", "run", "--no-graph", "--store", store, *inputs)
    opened = Store(open_storage(str(store), None))
    models = RunModels.load(opened, opened.manifest(), ScoreSettings())
    return {name: Corpus(name, models, rows) for name, rows in sets.items()}


def on_real_reviews(bench: Bench) -> dict[str, Any]:
    corpora = _corpora(bench.data, bench.work)
    return {
        name: {"real days": real_days(each), "shuffled": shuffled(each)}
        | ({} if name == "threads" else {"planted": planted(each)})
        for name, each in corpora.items()
    }


def real_days(corpus: Corpus) -> dict[str, Any]:
    days = corpus.alerts(corpus.features, corpus.rows["day"], corpus.rows["group"])
    return {"days": len(days), "alerts": [each.as_text() for day in days for each in day]}


def shuffled(corpus: Corpus, least_days: int = 200) -> dict[str, int]:
    rng, days = np.random.default_rng(0), list[list[Alert]]()
    while len(days) < least_days:
        days += corpus.alerts(
            corpus.features, rng.permutation(corpus.rows["day"]), corpus.rows["group"]
        )
    return {"days": len(days), "with an alert": sum(map(bool, days))}


def planted(corpus: Corpus, trials: int = _TRIALS) -> dict[str, Any]:
    """Reviews are dealt into days of 1,000 in ten groups. Some of the last day's are replaced."""
    incidents = pd.read_csv(Path(__file__).with_name("incidents.tsv"), sep="\t")
    wordings = incidents.groupby("incident", sort=False)["text"].agg(list)
    usual = corpus.features.filter(np.asarray(corpus.rows["day"] != _OUTAGE))
    size = len(usual) // _A_DAY * _A_DAY
    days = [_START + timedelta(at // _A_DAY) for at in range(size)]
    groups = [f"group {at % _GROUPS}" for at in range(size)]
    figures: dict[str, Any] = {"trials": trials, "days before": size // _A_DAY - 1}
    for name, count, group in (("30 of 1,000", 30, None), ("20 of a group's 100", 20, groups[-1])):
        rng, tally = np.random.default_rng(0), Counter[str]()
        replaced = size - 1 - np.arange(count) * (_GROUPS if group else 1)
        for wording in islice(cycle(wordings), trials):
            texts, order = list(_varied(wording, count, rng)), rng.permutation(len(usual))[:size]
            order[replaced] = len(usual) + np.arange(count)
            features = pa.concat_tables([usual, corpus.read(texts)]).take(order)
            (alerts,) = corpus.alerts(features, days, groups, last_only=True)
            own = [each for each in alerts if any(q in "\n".join(texts) for q in each.quotes)]
            tally["caught"] += bool(own)
            tally["as one alert, in the right place"] += [each.group for each in own] == [group]
            tally["other alerts"] += len(alerts) - len(own)
        figures[name] = dict(tally)
    return figures


def _varied(sentences: list[str], count: int, rng: np.random.Generator) -> Iterator[str]:
    for _ in range(count):
        yield "".join(rng.choice(each) for each in (_OPENERS, sentences, _CLOSERS))


def against_score(bench: Bench) -> dict[str, Any]:
    """One day against eight weeks, of short reviews and of long ones."""
    _corpora(bench.data, bench.work)
    short = pd.read_parquet(bench.data / "app-reviews.parquet")["text"]
    long = pd.concat(
        pd.read_json(bench.pool(each), lines=True)["text"] for each in ("books", "dvd", "kitchen")
    )
    figures = {}
    for name, texts in (("short", short), ("long", long)):
        rows = texts.sample(57 * _A_DAY, random_state=0).to_frame()
        rows["date"] = [str(_START + timedelta(at // _A_DAY)) for at in range(len(rows))]
        rows["branch"] = np.arange(len(rows)) % _GROUPS
        rows.to_json(path := bench.work / f"eight-weeks-{name}.jsonl", orient="records", lines=True)
        call = ["--store", bench.work / "alerts-store", f"--input=instagram={path}"]
        runs = []
        for _ in range(RUNS):
            score = measure("sdams_spark", "score", *call, "--output", bench.fresh("scored"))
            ours = measure("sdams_spark", "alerts", *call, "--date-column=date", "--by=branch")
            runs.append(
                {
                    "alerts": ours.seconds,
                    "score": score.seconds,
                    "ratio": ours.seconds / score.seconds,
                }
            )
        figures[name] = {"reviews": len(rows), "median": median_run(runs, "ratio"), "runs": runs}
    return figures
