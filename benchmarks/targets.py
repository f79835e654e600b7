"""Public reviews as targets, trained on the driver alone by the path that `train` takes."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measuring import Bench
from sdams_spark.experiments.dataset import TRAIN, as_domain, load_dataset, texts_of
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.learn.training import TrainedModel, train_lexicons
from sdams_spark.serving.verdicts import NO_NEUTRAL, neutral_band, verdicts
from sdams_spark.settings.job import Settings
from sdams_spark.spark.session import start_session
from sdams_spark.text.batching import batches
from sdams_spark.text.markup import plain_text

_FOLDS = 5
_RELATION = pa.struct({"term_a": pa.string(), "term_b": pa.string(), "coherent": pa.bool_()})


@dataclass(frozen=True)
class Target:
    """Pairs of text to adapt on and reviews to test on. `label` is 1, 0, or null for neutral."""

    name: str
    splits: Sequence[tuple[pa.Table, pa.Table]]
    language: str = "en"

    def judged(self, sources: Sequence[DomainText] = ()) -> pd.DataFrame:
        """The test reviews, each with what a model that never saw it says."""
        parts = []
        for pool, test in self.splits:
            model = adapted(self.name, pool, sources, self.language)
            low, high = model.fit.expected_accuracy
            said = {"low": low, "high": high, "share": model.fit.positive_share}
            parts.append(judged(model, test).assign(**said))
        return pd.concat(parts, ignore_index=True)


def adapted(
    name: str, pool: pa.Table, sources: Sequence[DomainText] = (), language: str = "en"
) -> TrainedModel:
    target = replace(as_domain(name, pool[:0], pool), language=language)
    return train_lexicons([*sources, target], [name], Settings()).models[name]


def judged(model: TrainedModel, test: pa.Table) -> pd.DataFrame:
    scores, _, known = model.lexicon.read(texts_of(test))
    log_odds, is_blank = model.lexicon.model.slope * scores, np.zeros(len(test), bool)
    bands = NO_NEUTRAL, neutral_band(model.fit.positive_share)
    two, three = (verdicts(log_odds, known > 0, is_blank, band) for band in bands)
    rows = test.drop_columns("relations").to_pandas()
    return rows.assign(
        truth=rows["label"].map({1: "positive", 0: "negative"}).fillna("neutral"),
        said=two["label"].fill_null("none"),
        said_of_three=three["label"].fill_null("none"),
        probability=two["probability"],
        log_odds=log_odds,
    )


def balanced_accuracy(rows: pd.DataFrame) -> float:
    """On the polar rows. No label counts as wrong."""
    polar = rows.query("truth != 'neutral'")
    return round((polar["said"] == polar["truth"]).groupby(polar["truth"]).mean().mean(), 4)


def parsed(bench: Bench, name: str, reviews: pd.DataFrame, parse: bool = True) -> pa.Table:
    """The reviews without copies, as plain text with its relations. They are parsed once."""
    from sdams_spark.parse.graph.relations import extract_relations

    if not (path := bench.work / f"parsed-{name}.parquet").exists():
        table = pa.Table.from_pandas(reviews.drop_duplicates("text"), preserve_index=False)
        texts = plain_text(texts_of(table).cast(pa.string()))
        extract = partial(extract_relations, settings=Settings().parse)
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as processes:
            read = texts if parse else pa.repeat("", len(texts))
            relations = pa.concat_arrays(list(processes.map(extract, batches(read))))
        table = table.drop_columns("text").append_column("text", texts)
        pq.write_table(table.append_column("relations", relations), path)
    return pq.read_table(path)


def unparsed(reviews: pd.DataFrame) -> pa.Table:
    """As plain text with no relations, which is what `--no-graph` learns from."""
    texts = plain_text(pa.array(list(reviews["text"]), pa.string()))
    none = pa.repeat(pa.scalar([], pa.list_(_RELATION)), len(texts))
    return pa.table({"text": texts, "label": pa.array(reviews["label"]), "relations": none})


def blitzer(bench: Bench) -> list[DomainText]:
    """Labeled sources with no other text, read and parsed as `sdams benchmark` does it."""
    session = partial(start_session, {})
    dataset, _ = load_dataset(bench.data / "blitzer", None, bench.work, Settings(), session)
    labeled = {name: dataset.rows(name, TRAIN) for name in dataset.names}
    return [as_domain(name, rows, rows[:0]) for name, rows in labeled.items()]


def flights(bench: Bench) -> Iterator[Target]:
    """By folds, being few."""
    for name in ("lounge", "seat"):
        rows = parsed(bench, name, flight_reviews(bench, name))
        folds = (np.arange(len(rows)) % _FOLDS == fold for fold in range(_FOLDS))
        yield Target(f"{name}s", [(rows.filter(~fold), rows.filter(fold)) for fold in folds])


def flight_reviews(bench: Bench, name: str) -> pd.DataFrame:
    """From 2012 on: before that, `recommended` does not follow the text."""
    reviews = pd.read_csv(bench.data / f"formats/skytrax-{name}.csv").query("date >= '2012'")
    return reviews.rename(columns={"content": "text", "recommended": "label"})[["text", "label"]]


def stars(bench: Bench) -> Iterator[Target]:
    for name, own in star_ratings(bench).groupby("domain"):
        yield _halved(f"stars: {name}", parsed(bench, f"stars-{name}", own))


def star_ratings(bench: Bench) -> pd.DataFrame:
    reviews = pd.read_parquet(bench.data / "stars.parquet").drop_duplicates(["domain", "text"])
    return reviews.assign(label=(reviews["stars"] > 3).astype("Int64").mask(reviews["stars"] == 3))


def sentences(bench: Bench) -> Iterator[Target]:
    rows = pd.read_parquet(bench.data / "sentences.parquet")
    rows["label"] = (rows["valence"] > 0).astype("Int64").mask(rows["valence"].abs() < 0.5)
    for name, own in rows.groupby("source"):
        yield _halved(str(name), parsed(bench, str(name), own))


def _halved(name: str, rows: pa.Table) -> Target:
    """The even rows are the pool, and the only ones on which any default was chosen."""
    return Target(name, [(rows[::2], rows[1::2])])
