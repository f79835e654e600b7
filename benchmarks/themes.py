"""Themes against people's labels, over appended nights, and laid out for a reader. No Spark."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.measuring import Bench, as_sample, measure
from sdams_spark.insights.page.quotes import clarity
from sdams_spark.learn.training import train_lexicons
from sdams_spark.reading.mentions import read_reviews, theme_names
from sdams_spark.scoring.themes import themes_by_review
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.text.markup import plain_text
from sdams_spark.themes.model import GivenTheme
from sdams_spark.workflow.training import as_stored, with_themes

_GIVEN = Path(__file__).with_name("given-themes.tsv")
"""A name and three words for each common category. They are model-written, before any result."""
_NIGHTS, _FIRST_NIGHT, _EACH_NIGHT, _LARGEST = 30, 2000, 100, 20
_READ_THEMES, _READ_QUOTES = 10, 10


def learn(
    domain: str,
    texts: Sequence[str],
    language: str = "en",
    given: Sequence[GivenTheme] = (),
    before: RunModels | None = None,
) -> RunModels:
    distinct = pa.array(sorted(set(texts)), pa.string())
    distinct = plain_text(distinct.take(np.random.default_rng(0).permutation(len(distinct))))
    sample = as_sample(domain, distinct[: Settings().limits.max_unlabeled], language, len(distinct))
    trained = train_lexicons([sample], [domain], Settings()).models[domain]
    models = RunModels("", {domain: as_stored(trained, "sdams-plus", "")}, None, language=language)
    return with_themes(models, [sample], Settings(), {domain: given}, before)


def rows_of(models: RunModels, texts: Sequence[str]) -> pd.DataFrame:
    """What `sdams themes` writes."""
    read = read_reviews(models, models.domains[0], pa.array(texts, pa.string()))
    return themes_by_review(read).to_pandas()


def reasons_for_complaints(bench: Bench) -> dict[str, Any]:
    """Every other tweet finds the themes and names their reasons. The rest test them."""
    tweets = pd.read_parquet(bench.data / "complaints.parquet")
    models = learn("airlines", tweets["text"][::2])
    tweets["theme"] = rows_of(models, tweets["text"]).groupby("row")["theme"].first()
    known, tested = (
        half[half["reason"].fillna("Can't Tell") != "Can't Tell"]
        for half in (tweets[::2], tweets[1::2])
    )
    reasons = known.groupby("theme")["reason"].agg(lambda each: each.mode()[0])
    return {
        "themes": len(theme_names(models, "airlines")),
        "right": (tested["theme"].map(reasons) == tested["reason"]).mean(),
        "with a theme": tested["theme"].notna().mean(),
        "the commonest reason": tested["reason"].value_counts(normalize=True).max(),
    }


def given_categories(bench: Bench) -> dict[str, Any]:
    """Learnt from the other splits' text, and tested on `test`; in Italian, on every other row."""
    sentences = pd.read_parquet(bench.data / "categories.parquet").query("native")
    figures = {}
    for (language, domain), given in pd.read_csv(_GIVEN, sep="\t").groupby(["language", "domain"]):
        own = sentences[(sentences["language"] == language) & (sentences["domain"] == domain)]
        is_tested = own["split"] == "test" if language != "it" else np.arange(len(own)) % 2 == 1
        themes = [
            GivenTheme(name=row.name, words=row.words.split(", ")) for row in given.itertuples()
        ]
        models = learn(domain, own["text"][~is_tested], language, themes)
        names = dict(zip(given["category"], given["name"], strict=True))
        figures[f"{language} {domain}"] = _against(own[is_tested], names, themes, models)
    return figures | {"mean": pd.DataFrame(figures).mean(axis=1).round(3).to_dict()}


def _against(
    tested: pd.DataFrame, names: dict[str, str], themes: list[GivenTheme], models: RunModels
) -> dict[str, float]:
    truth = {
        (row, names[category], opinion["polarity"])
        for row, opinions in enumerate(tested["opinions"])
        for opinion in opinions
        if (category := opinion["category"].partition("#")[0]) in names
    }
    rows = rows_of(models, tested["text"])[["row", "theme", "theme_label"]]
    found = {each for each in rows.itertuples(index=False, name=None) if each[1] in names.values()}

    def f1(ours: set[tuple], fields: int) -> float:
        ours, theirs = ({each[:fields] for each in side} for side in (ours, truth))
        return round(2 * len(ours & theirs) / (len(ours) + len(theirs)), 3)

    def matching(with_name: bool) -> Iterator[tuple[int, str]]:
        for theme in themes:
            words = "|".join(map(re.escape, theme.words + [theme.name] * with_name))
            holds = tested["text"].str.contains(rf"\b(?:{words})\b", case=False)
            yield from ((row, theme.name) for row in np.flatnonzero(holds).tolist())

    return {
        "the three words": f1(set(matching(False)), 2),
        "the name and the words": f1(set(matching(True)), 2),
        "themes": f1(found, 2),
        "themes with their side": f1(found, 3),
    }


def over_thirty_nights(bench: Bench) -> dict[str, Any]:
    texts = pd.read_json(bench.pool("kitchen"), lines=True)["text"].sample(frac=1, random_state=0)
    first = texts[:_FIRST_NIGHT]
    models = learn("kitchen", first)
    held = rows_of(models, first)[["row", "theme"]].drop_duplicates()
    largest, at_first = (
        held["theme"].value_counts().index[:_LARGEST],
        theme_names(models, "kitchen"),
    )
    for night in range(1, _NIGHTS + 1):
        models = learn("kitchen", texts[: _FIRST_NIGHT + night * _EACH_NIGHT], before=models)
    held = held[held["theme"].isin(largest)]
    still = held.merge(rows_of(models, first)[["row", "theme"]].drop_duplicates())
    return {
        "themes": [len(at_first), len(theme_names(models, "kitchen"))],
        "names kept": largest.isin(theme_names(models, "kitchen")).mean(),
        "reviews kept": len(still) / len(held),
    }


def for_a_reader(bench: Bench) -> dict[str, Any]:
    """The commonest complaint themes, each with the page's first quotes and some at random."""
    parts = []
    for domain, texts in _read_domains(bench):
        read = read_reviews(learn(domain, texts), domain, pa.array(texts, pa.string()))
        rows = read.mentions.to_pandas().query("side < 0").dropna(subset="theme")
        rows = rows.join(read.clauses.select(["text", "own"]).to_pandas(), on="clause")
        sizes = pc.binary_length(read.texts).to_numpy()[rows["row"]]
        rows["clarity"] = list(map(clarity, rows["text"], rows["theme"], rows["own"], sizes))
        rows = rows.sort_values("clarity", ascending=False).drop_duplicates(["row", "theme"])
        for theme in rows["theme"].value_counts().index[:_READ_THEMES]:
            own = rows[rows["theme"] == theme].assign(domain=domain)
            parts.append(own[:_READ_QUOTES].assign(chosen="first"))
            parts.append(own.sample(_READ_QUOTES, random_state=0).assign(chosen="at random"))
    file = bench.work / "themes-to-read.csv"
    pd.concat(parts)[["domain", "theme", "chosen", "text"]].to_csv(file, index=False)
    return {"written": str(file)}


def _read_domains(bench: Bench) -> Iterator[tuple[str, pd.Series]]:
    for name in ("lounge", "seat"):
        yield f"{name}s", pd.read_csv(bench.data / f"formats/skytrax-{name}.csv")["content"]
    apps = pd.read_parquet(bench.data / "app-reviews.parquet")
    yield "instagram", apps["text"][apps["app"] == "instagram"]
    staff = pd.read_parquet(bench.data / "employees.parquet").fillna({"pros": "", "cons": ""})
    yield "employers", "Pros:\n" + staff["pros"] + "\n\nCons:\n" + staff["cons"]
    yield "kitchen", pd.read_json(bench.pool("kitchen"), lines=True)["text"]


def cost_in_a_run(bench: Bench) -> dict[str, Any]:
    """`run` on the four pools. Only the step that finds themes tells the two apart."""
    seconds = {
        module: measure(module, "run", "--store", bench.fresh("themes"), *bench.pools).seconds
        for module in ("benchmarks.without_themes", "sdams_spark")
    }
    return seconds | {"ratio": seconds["sdams_spark"] / seconds["benchmarks.without_themes"]}
