"""Themes against people's coding, their stability, and a file for a reader to judge. No Spark."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from benchmarks.measuring import Bench, as_sample
from sdams_spark.learn.training import train_lexicons
from sdams_spark.reading.mentions import read_reviews, shown_themes
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.text.keys import review_ids, review_keys
from sdams_spark.text.markup import plain_text
from sdams_spark.themes.accuracy import CodedSample
from sdams_spark.themes.clauses import ClauseSample
from sdams_spark.themes.coded_rows import RANDOM, CodedRow
from sdams_spark.themes.encoder import encoder_for
from sdams_spark.themes.model import GivenTheme
from sdams_spark.themes.teacher import Teacher
from sdams_spark.workflow.guidance import Guidance
from sdams_spark.workflow.training import as_stored, with_themes

REPORTED = ("patients", "services", "tv", "vacuums", "tweets")
_ROWS, _THEMES, _LEAST_ROWS, _LEARNT = 4000, 15, 25, 0.6
_DRAWS, _TOP, _QUOTES = 3, 10, 15
_DOMAIN = "reviews"


def learn(
    texts: Sequence[str],
    guidance: Guidance = Guidance(),  # noqa: B008 (frozen)
    before: RunModels | None = None,
    language: str = "en",
    seed: int = 0,
) -> RunModels:
    """As `run --no-graph` does, with a hash of each text as its draw. `before` had these texts."""
    distinct = plain_text(pa.array(texts, pa.string())).unique()
    draws = [hash((int.from_bytes(key), seed)) for key in review_keys(distinct)]
    drawn = distinct.take(np.argsort(draws))[: Settings().limits.max_unlabeled]
    sample = as_sample(_DOMAIN, drawn, language, len(distinct))
    if (models := before) is None:
        trained = train_lexicons([sample], [_DOMAIN], Settings()).models[_DOMAIN]
        stored = as_stored(trained, "sdams-plus", "")
        models = RunModels("", {_DOMAIN: stored}, None, language=language)
    return with_themes(models, [sample], Settings(), guidance, before)


def mentions(models: RunModels, texts: Sequence[str]) -> pd.DataFrame:
    read = read_reviews(models, _DOMAIN, pa.array(texts, pa.string()))
    rows = read.mentions.to_pandas().dropna(subset="theme")
    return rows.join(read.clauses.select(["text"]).to_pandas(), on="clause")


def has_themes(models: RunModels, texts: Sequence[str], names: Sequence[str]) -> NDArray[np.bool_]:
    """(texts, names)."""
    rows = mentions(models, texts)
    return np.array([np.isin(range(len(texts)), rows["row"][rows["theme"] == n]) for n in names]).T


def f1(ours: NDArray, theirs: NDArray) -> float:
    return 2 * (ours & theirs).sum() / (ours.sum() + theirs.sum())


@dataclass(frozen=True)
class CodedSet:
    """Everything is learned from its first rows, and tested on the rest."""

    texts: list[str]
    names: list[str]
    coded: NDArray[np.bool_]
    language: str

    @classmethod
    def of(cls, data: Path, name: str) -> "CodedSet":
        language = "it" if name == "italian hotels" else "en"
        if name == "tweets":
            rows = pd.read_parquet(data / "complaints.parquet").dropna(subset="reason")
            rows = rows[rows["reason"] != "Can't Tell"].sample(_ROWS, random_state=0)
            rows["themes"] = [[reason] for reason in rows["reason"]]
        elif language == "it":
            rows = pd.read_parquet(data / "categories.parquet").query("native & language == 'it'")
            rows = rows.sample(_ROWS, random_state=0)
            rows["themes"] = [{o["category"] for o in own} - {"other"} for own in rows["opinions"]]
        else:
            rows = pd.read_parquet(data / "coded.parquet").query("set == @name")[:_ROWS]
        sizes = rows["themes"].explode().value_counts()
        names = list(sizes[sizes >= _LEAST_ROWS].index[:_THEMES])
        coded = np.array([[each in own for each in names] for own in rows["themes"]])
        return cls(list(rows["text"]), names, coded, language)

    @property
    def split(self) -> int:
        return int(_LEARNT * len(self.texts))

    @cached_property
    def found(self) -> RunModels:
        return learn(self.texts[: self.split], language=self.language)

    def taught(self, rows: Sequence[int], drawn: str = "") -> RunModels:
        texts = plain_text(pa.array(self.texts))
        coded = [
            CodedRow(
                id=review_ids(texts[at : at + 1])[0].as_py(),
                text=texts[at].as_py(),
                domain=_DOMAIN,
                themes=[name for name, has in zip(self.names, self.coded[at], strict=True) if has],
                drawn=drawn,
            )
            for at in rows
        ]
        given = {"": [GivenTheme(name=name) for name in self.names]}
        guidance = Guidance(themes=given, coded=coded)
        return learn(self.texts[: self.split], guidance, self.found, self.language)

    def tested(self, models: RunModels) -> float:
        test = slice(self.split, None)
        return f1(has_themes(models, self.texts[test], self.names), self.coded[test])

    def by_the_teacher(self, count: int) -> float:
        """The teacher reads the test's clauses itself, as rows whose codes it is not told."""
        texts = plain_text(pa.array(self.texts[:count] + self.texts[self.split :]))
        encoder = encoder_for(self.language, Settings().encoder)
        sample = ClauseSample(texts, self.found.lexicon(_DOMAIN), encoder)
        teacher = Teacher(sample, [[name] for name in self.names], len(texts))
        coded = np.full((len(texts), len(self.names)), np.nan)
        coded[:count] = self.coded[:count]
        ours = sample.in_reviews(teacher.chances(coded)[: len(sample)] > 0.5).toarray() > 0
        return f1(ours[count:], self.coded[self.split :])


def taught_themes(bench: Bench) -> dict[str, Any]:
    figures = {}
    for name in (*REPORTED, "italian hotels"):
        own = CodedSet.of(bench.data, name)
        figures[name] = {"found and mapped": mapped_f1(own, found_in(own.found, own.texts))}
        for count in (0, 100, 300):
            figures[name][f"{count} rows"] = own.tested(own.taught(range(count)))
            figures[name][f"{count} rows, teacher"] = own.by_the_teacher(count)
    table = pd.DataFrame(figures)
    return table.assign(mean=table[list(REPORTED)].mean(axis=1)).round(3).to_dict()


def found_in(models: RunModels, texts: Sequence[str]) -> pd.DataFrame:
    """Whether each text has each of the models' themes."""
    names = [theme.name for theme in shown_themes(models, _DOMAIN)]
    return pd.DataFrame(has_themes(models, texts, names), columns=names)


def mapped_f1(own: CodedSet, found: pd.DataFrame) -> float:
    """Each found theme stands for the coded one that most of its first rows have, if 30% do."""
    ours, first = found.to_numpy(), slice(own.split)
    shares = (ours[first].T * 1.0) @ own.coded[first] / ours[first].sum(axis=0).clip(1)[:, None]
    mapping = (np.arange(len(own.names)) == shares.argmax(axis=1)[:, None]) & (shares >= 0.3)
    return f1(ours[own.split :] @ mapping, own.coded[own.split :])


def estimates(bench: Bench) -> dict[str, Any]:
    """From 300 random rows, against the coders' shares of all rows and the test's accuracy."""
    rows = []
    for name in REPORTED:
        own = CodedSet.of(bench.data, name)
        for draw in range(_DRAWS):
            chosen = np.random.default_rng(draw).choice(own.split, 300, replace=False)
            models = own.taught(chosen.tolist(), RANDOM)
            sample = CodedSample.of(models.theme_lists(_DOMAIN))
            assert sample
            ours, test = has_themes(models, own.texts, own.names), slice(own.split, None)
            for at, theme in enumerate(own.names):
                stated = sample.theme(theme, ours[:, at].mean())
                assert stated
                found, coded = ours[test, at], own.coded[test, at]
                rows.append(
                    stated._asdict()
                    | {"set": name, "truth": own.coded[:, at].mean(), "plain": ours[:, at].mean()}
                    | {"its precision": (found & coded).sum() / max(found.sum(), 1)}
                    | {"its recall": (found & coded).sum() / coded.sum()}
                )
    table = pd.DataFrame(rows)
    truth, quotable = table["truth"], table[table["weakness"] != "rare"]

    def off(column: str) -> float:
        errors = (table[column].fillna(0) - truth).abs()
        return (errors.groupby(table["set"]).sum() / truth.groupby(table["set"]).sum()).mean()

    figures = {"plain counts off": off("plain"), "estimates off": off("estimate")}
    figures["ranges that hold"] = truth.between(table["low"], table["high"]).mean()
    for measure in ("precision", "recall"):
        figures[f"{measure}: bias"] = (table[measure] - table[f"its {measure}"]).mean()
        errors = (quotable[measure] - quotable[f"its {measure}"]).abs()
        figures[f"{measure}: mean error of a theme that is not rare"] = errors.mean()
    return figures


def stability(bench: Bench) -> dict[str, Any]:
    """How many of the ten commonest problems keep their name; and also their count, to a tenth."""
    figures = {}
    for name, texts in _read_domains(bench):
        top = _complaints(learn(texts), texts)["theme"].value_counts()[:_TOP]
        most = list(pd.Series(texts).sample(frac=0.9, random_state=0))
        others = {"less one row": (texts[:-1], 0), "seed": (texts, 1), "nine tenths": (most, 0)}
        for change, (some, seed) in others.items():
            now = _complaints(learn(some, seed=seed), texts)["theme"].value_counts()
            is_kept = top.index.isin(now.index[: _TOP + 2])
            is_near = (now.reindex(top.index) - top).abs() <= 0.1 * top
            figures[f"{name}, {change}"] = [int(is_kept.sum()), int((is_kept & is_near).sum())]
    return figures


def for_a_reader(bench: Bench) -> dict[str, Any]:
    """The commonest problems, each with complaints drawn at random."""
    parts = []
    for name, texts in _read_domains(bench):
        rows = _complaints(learn(texts), texts).assign(domain=name)
        for theme in rows["theme"].value_counts().index[:_TOP]:
            parts.append(rows[rows["theme"] == theme].sample(frac=1, random_state=0)[:_QUOTES])
    file = bench.work / "themes-to-read.csv"
    pd.concat(parts)[["domain", "theme", "text"]].to_csv(file, index=False)
    return {"written": str(file)}


def _complaints(models: RunModels, texts: Sequence[str]) -> pd.DataFrame:
    return mentions(models, texts).query("side < 0").drop_duplicates(["row", "theme"])


def _read_domains(bench: Bench) -> Iterator[tuple[str, list[str]]]:
    yield "lounges", list(pd.read_csv(bench.data / "formats/skytrax-lounge.csv")["content"])
    yield "tweets", list(pd.read_parquet(bench.data / "complaints.parquet")["text"])
    apps = pd.read_parquet(bench.data / "app-reviews.parquet")
    yield "instagram", list(apps["text"][apps["app"] == "instagram"].dropna())
    yield "kitchen", list(pd.read_json(bench.pool("kitchen"), lines=True)["text"])
    coded = pd.read_parquet(bench.data / "coded.parquet")
    yield "patients", list(coded["text"][coded["set"] == "patients"])
