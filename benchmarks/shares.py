"""How often the range of the positive share holds the truth. No Spark, and no graph."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import targets
from benchmarks.measuring import Bench
from benchmarks.targets import adapted, unparsed
from sdams_spark.experiments.dataset import texts_of
from sdams_spark.learn.share_estimate import Share, estimate_share, share_terms
from sdams_spark.learn.training import TrainedModel
from sdams_spark.model.share_odds import share_odds

_SHARES, _SIZES, _RATED, _LATER = (0.02, 0.1, 0.5, 0.9, 0.98), (500, 5000), 100, 500
_LANGUAGES = ("ar", "id", "tr", "vi")
_SEEN_IN_TUNING = ("IMDb", "books", "electronics", "software", "lounges")


def coverage(bench: Bench) -> dict[str, Any]:
    """Each pool trains a model with no labels. That reads it, and later reviews of any mix."""
    records, rng = [], np.random.default_rng(0)
    for (name, reviews, sizes), share in product(_domains(bench), _SHARES):
        for size in sizes:
            pool = _mixed(reviews, size, share, rng)
            model = adapted(name, unparsed(pool), language=name if name in _LANGUAGES else "en")
            later = _mixed(reviews.drop(pool.index), _LATER, rng.choice(_SHARES), rng)
            rated = pool["label"].where(np.arange(len(pool)) < _RATED).to_numpy(float)
            cases = {
                "its own pool": (estimate_share(model.fit.share_sums), pool),
                f"with {_RATED} ratings": (_read(model, pool, rated), pool),
                "later reviews": (_read(model, later), later),
            }
            for case, (found, rows) in cases.items():
                truth = rows["label"].mean()
                figures = {"held": found.low <= truth <= found.high, "error": found.value - truth}
                figures |= {"width": found.high - found.low, "off by": abs(figures["error"])}
                records.append(
                    {"case": case, "domain": name, "size": size, "share": share}
                    | {measure: float(value) for measure, value in figures.items()}
                )
    table, measures = pd.DataFrame(records), ["held", "width", "off by", "error"]
    own = table.query("case == 'its own pool'")
    own = own.assign(tuning=own["domain"].isin(_SEEN_IN_TUNING))
    splits = {"case": table} | dict.fromkeys(("share", "size", "domain", "tuning"), own)
    return {"pools": len(own)} | {
        f"by {key}": rows.groupby(key)[measures].mean().round(3).to_dict("index")
        for key, rows in splits.items()
    }


def _domains(bench: Bench) -> Iterator[tuple[str, pd.DataFrame, tuple[int, ...]]]:
    """Only three have enough reviews for the larger pools."""
    products = pd.read_parquet(bench.data / "mtl16.parquet").query("split != 'unlabeled'")
    products = products[~products["domain"].isin(["imdb", "mr"])].drop_duplicates("text")
    apps = pd.read_parquet(bench.data / "app-reviews.parquet").drop_duplicates("text")
    apps = apps.query("app == 'threads' and stars != 3").dropna(subset="text")
    yield "IMDb", pd.read_parquet(bench.data / "imdb.parquet").query("split == 'train'"), _SIZES
    yield "mixed products", products, _SIZES
    yield "an app", apps.assign(label=(apps["stars"] > 3).astype(int)), _SIZES
    for name in ("books", "electronics", "software", "apparel", "camera_photo"):
        yield name, products[products["domain"] == name], _SIZES[:1]
    yield "lounges", targets.flight_reviews(bench, "lounge"), _SIZES[:1]
    foreign = pd.read_parquet(bench.data / "more-languages.parquet").drop_duplicates("text")
    foreign["label"] = (foreign["label"] == "positive").astype(int)
    for code in _LANGUAGES:
        yield code, foreign[foreign["language"] == code], _SIZES[:1]


def _mixed(rows: pd.DataFrame, size: int, share: float, rng: np.random.Generator) -> pd.DataFrame:
    shuffled = rows.sample(frac=1, random_state=rng)
    counts = {1: round(size * share), 0: size - round(size * share)}
    parts = [shuffled[shuffled["label"] == label][:count] for label, count in counts.items()]
    return pd.concat(parts).sample(frac=1, random_state=rng)


def _read(model: TrainedModel, rows: pd.DataFrame, ratings: np.ndarray | None = None) -> Share:
    texts, lexicon = texts_of(unparsed(rows)), model.lexicon
    (scores, _, known), general = lexicon.read(texts), lexicon.encode(texts)
    log_odds = np.where(known, lexicon.model.slope * scores, np.nan)
    odds = share_odds(log_odds, general.scores(lexicon.model.from_global), model.fit.share_blend)
    return estimate_share(share_terms(odds, model.fit.doubt, ratings).sum(axis=0))
