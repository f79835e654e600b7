"""Text as people write it: languages, lists, replies, two columns, and what reading them costs."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.json import read_json

from benchmarks.aspect_weights import topics_of
from benchmarks.measuring import RUNS, Bench
from benchmarks.recombined import corpus
from benchmarks.targets import Target, adapted, balanced_accuracy, judged, parsed
from sdams_spark.aspects.judge import judge
from sdams_spark.learn.training import TrainedModel
from sdams_spark.settings.parse import ParseSettings
from sdams_spark.text.batching import batches
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.side_headings import DISLIKED_HEADING, LIKED_HEADING
from sdams_spark.text.terms.specs import PHRASES, feature_spec
from sdams_spark.text.terms.vocabulary import Vocabulary, count_terms

_FRESH = Path(__file__).parent


def more_languages(bench: Bench) -> dict[str, Any]:
    """With no labels: adapted on the even rows, and tested on the odd ones."""
    figures = {}
    for code, own in pd.read_parquet(bench.data / "more-languages.parquet").groupby("language"):
        rows = parsed(bench, f"more-{code}", _shuffled(own), parse=False)
        figures[code] = balanced_accuracy(Target(code, [(rows[::2], rows[1::2])], code).judged())
    return figures | {"mean": round(float(np.mean(list(figures.values()))), 4)}


def two_columns(bench: Bench) -> dict[str, Any]:
    """Employees' pros and cons against their stars. Only the even rows were used in tuning."""
    rows = pd.read_parquet(bench.data / "employees.parquet").query("stars != 3")
    rows = rows.sample(frac=1, random_state=0).drop_duplicates(["pros", "cons"])
    pros, cons, figures = rows["pros"].fillna(""), rows["cons"].fillna(""), {}
    for name, texts in (
        ("joined", pros + ". " + cons),
        ("columns", LIKED_HEADING + pros + "\n\n" + DISLIKED_HEADING + cons),
    ):
        given = pd.DataFrame({"text": texts, "label": (rows["stars"] > 3).astype(int)})
        pool = parsed(bench, f"employees-{name}-even", given[::2], parse=False)
        test = parsed(bench, f"employees-{name}-odd", given[1::2], parse=False)
        found = Target(name, [(pool, test)]).judged()
        plain = round(float(np.mean(found["said"] == found["truth"])), 4)
        figures[name] = {"plain": plain, "balanced": balanced_accuracy(found)}
    return figures


def hard_texts(bench: Bench) -> dict[str, Any]:
    """By models with no labels: of airport lounges for English, and of books for the others."""
    lounges = pd.read_csv(bench.data / "formats/skytrax-lounge.csv")
    pool = parsed(bench, "lounge-text", pd.DataFrame({"text": lounges["content"], "label": 0}))
    models = {"en": adapted("lounges", pool)}
    books = pd.read_parquet(bench.data / "languages.parquet").query("domain == 'books'")
    for code, own in books.query("split == 'train'").groupby("language"):
        pool = parsed(bench, f"books-{code}", _shuffled(own), parse=False)
        models[code] = adapted("books", pool, (), code)

    figures = {}
    for kind, are_right in (("texts", _labels_are_right), ("aspects", _aspects_are_right)):
        for file in (bench.data / f"hard-{kind}.tsv", _FRESH / f"fresh-{kind}.tsv"):
            given = pd.read_csv(file, sep="\t", quoting=3, keep_default_na=False)
            given["text"] = given["text"].str.replace("\\n", "\n")
            wrong = [
                text
                for code, own in given.groupby("language")
                for text in own["text"][~are_right(models[code], own)]
            ]
            figures[file.stem] = {"right": round(1 - len(wrong) / len(given), 3), "wrong": wrong}
    return figures


def reading_costs(bench: Bench) -> dict[str, Any]:
    """CPU microseconds a review, in one new process's worth of work, on a file of the million."""
    file = min((corpus(bench, 1) / "dvd").iterdir())
    texts = read_json(file)["text"].combine_chunks()
    terms = count_terms(feature_spec(PHRASES, 2), [texts[:20_000]], min_count=2)[0]

    def score(version: int) -> None:
        spec = feature_spec(PHRASES, version)
        scanner = Vocabulary(spec, terms).scanner
        for batch in batches(texts):
            scanner.sum_weights(spec.as_read(batch), np.ones(len(terms)))

    def split() -> None:
        for batch in batches(texts):
            split_clauses(batch, "en")

    def cost(work: Callable[[], None]) -> float:
        start = time.process_time()
        work()
        return (time.process_time() - start) / len(texts) * 1e6

    works = {"spec 2": partial(score, 2), "spec 3": partial(score, 3), "clauses": split}
    costs = np.min([list(map(cost, works.values())) for _ in range(RUNS)], axis=0)
    size = {"bytes a review": round(pc.mean(pc.binary_length(texts)).as_py())}
    return dict(zip(works, costs.round(1).tolist(), strict=True)) | size


def _shuffled(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(label=(rows["label"] == "positive").astype(int)).sample(
        frac=1, random_state=0
    )


def _labels_are_right(model: TrainedModel, given: pd.DataFrame) -> np.ndarray:
    test = pa.Table.from_pandas(given[["text"]].assign(label=0, relations=0))
    return judged(model, test)["said"].to_numpy() == given["label"].to_numpy()


def _aspects_are_right(model: TrainedModel, given: pd.DataFrame) -> np.ndarray:
    """A text is right if all of its `aspect=side` pairs are."""
    from sdams_spark.parse.opinions.candidates import find_opinions

    texts = pa.array(given["text"].tolist())
    found = find_opinions(texts, ParseSettings())
    mentions = judge(found, texts, model.lexicon, topics_of("lounges", found)).to_pylist()
    allowed = {"positive": [{True}], "negative": [{False}], "not_positive": [set(), {False}]}
    return np.array(
        [
            all(
                {each["score"] > 0 for each in own if aspect in each["aspect"].lower()}
                in allowed[side]
                for aspect, side in (pair.split("=") for pair in label.split(";"))
            )
            for own, label in zip(mentions, given["label"], strict=True)
        ]
    )
