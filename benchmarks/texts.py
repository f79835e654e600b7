"""Text as people write it: languages, lists, replies and two columns."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.aspect_weights import topics_of
from benchmarks.measuring import Bench
from benchmarks.targets import Target, adapted, balanced_accuracy, judged, parsed
from sdams_spark.aspects.judge import judge
from sdams_spark.learn.training import TrainedModel
from sdams_spark.settings.sections import ParseSettings
from sdams_spark.text.side_headings import DISLIKED_HEADING, LIKED_HEADING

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
