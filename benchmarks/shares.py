"""How often the range of the positive share holds the truth, on whole files. No Spark, no graph."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measuring import Bench
from benchmarks.targets import adapted, flight_reviews, unparsed
from sdams_spark.stats.shares import ModelError, positive_share
from sdams_spark.text.side_headings import DISLIKED_HEADING, LIKED_HEADING
from sdams_spark.workflow.training import as_stored

_MOST_LEARNED = 10_000
_SIGNS = {"positive": 1, "neutral": 0, "negative": -1}


def coverage(bench: Bench) -> dict[str, Any]:
    """A model learns from each file's text alone, and then labels all of it."""
    rows = {}
    for name, reviews, language in _files(bench):
        table = unparsed(reviews.sample(frac=1, random_state=0))
        texts = table["text"].combine_chunks()
        pool = unparsed(pd.DataFrame({"text": texts.unique()[:_MOST_LEARNED], "label": 0}))
        model = adapted(name, pool, language=language)
        scores, _, known = model.lexicon.read(texts)
        error = ModelError.of([as_stored(model, "sdams-plus", "").record], [1])
        share = positive_share(np.sum(scores[known > 0] > 0), np.count_nonzero(known), error)
        signs = reviews["label"]
        rows[name] = {key: float(value) for key, value in share._asdict().items()}
        rows[name] |= {"of all": (signs > 0).mean(), "of the polar": (signs[signs != 0] > 0).mean()}
    found = pd.DataFrame(rows).T
    held = {
        f"holds the share {truth}": int(found[truth].between(found["low"], found["high"]).sum())
        for truth in ("of all", "of the polar")
    }
    width = round((found["high"] - found["low"]).mean(), 3)
    return {"files": len(found), "width": width} | held | found.round(2).to_dict("index")


def _files(bench: Bench) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Each has `text`, and a `label` of 1, -1, or 0 for a middling rating."""

    def starred(rows: pd.DataFrame, stars: str, *texts: str) -> pd.DataFrame:
        text = rows[list(texts or ["text"])].fillna("").agg(". ".join, axis=1)
        return pd.DataFrame({"text": text, "label": np.sign(rows[stars] - 3)})

    def read(name: str) -> pd.DataFrame:
        rows = pd.read_parquet(bench.data / f"{name}.parquet")
        return rows.assign(label=rows["label"].map(_SIGNS)) if "label" in rows else rows

    for file, key in (("stars", "domain"), ("app-reviews", "app")):
        for name, own in read(file).groupby(key):
            yield str(name), starred(own, "stars"), "en"
    staff = read("employees").fillna({"pros": "", "cons": ""})
    staff["text"] = LIKED_HEADING + staff["pros"] + "\n\n" + DISLIKED_HEADING + staff["cons"]
    yield "employees", starred(staff, "stars"), "en"
    yield "tweets", read("complaints"), "en"
    for name in ("lounge", "seat"):
        yield name, flight_reviews(bench, name).replace({"label": {0: -1}}), "en"
    formats = bench.data / "formats"
    for name in ("amazon2018-all-beauty.json.gz", "amazon2014-grocery.json"):
        rows = pd.read_json(formats / name, lines=True)
        yield name, starred(rows, "overall", "summary", "reviewText"), "en"
    yield "food", starred(pd.read_csv(formats / "fine-food.csv"), "Score", "Summary", "Text"), "en"
    for name, sign in (("apparel-negative", -1), ("baby-unlabeled", 1)):
        markup = pd.Series([(formats / f"blitzer-{name}.review").read_text(errors="replace")])
        texts = markup.str.findall(r"(?s)<review_text>(.*?)</review_text>")[0]
        yield name, pd.DataFrame({"text": texts, "label": sign}), "en"
    for code, own in read("more-languages").groupby("language"):
        yield str(code), own, str(code)
