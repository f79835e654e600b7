"""sdams-plus away from its tuning domains: how right it is, and how right about itself."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.metrics import f1_score

from benchmarks import targets
from benchmarks.measuring import DOMAINS, Bench, measure
from benchmarks.targets import Target, adapted, balanced_accuracy, judged, parsed
from sdams_spark.experiments.dataset import as_domain, texts_of
from sdams_spark.learn.metrics import calibration_error
from sdams_spark.learn.training import train_lexicons
from sdams_spark.serving.verdicts import LABELS
from sdams_spark.settings.job import Settings
from sdams_spark.workflow.suggestions import choose, doubt_centre

_SUGGESTED, _TESTS, _RANDOM_DRAWS = 100, 1200, 3


def unseen_domains(bench: Bench) -> dict[str, Any]:
    """With no label at all, and with Blitzer's 8,000."""
    domains = [*targets.flights(bench), *targets.stars(bench), *targets.sentences(bench)]
    return {
        case: {target.name: _figures(target.judged(sources)) for target in domains}
        for case, sources in (("no labels", []), ("with labels", targets.blitzer(bench)))
    }


def other_languages(bench: Bench) -> dict[str, Any]:
    """Adapted on `train` without its labels; then with the other domain's labels too."""
    figures = {}
    for language, own in pd.read_parquet(bench.data / "languages.parquet").groupby("language"):
        rows = parsed(bench, language, own.sample(frac=1, random_state=0), parse=False)
        for name, other in (("books", "dvd"), ("dvd", "books")):
            pool, test, taught = (
                rows.filter((pc.field("domain") == domain) & (pc.field("split") == split))
                for domain, split in ((name, "train"), (name, "test"), (other, "train"))
            )
            target = Target(name, [(pool, test)], language)
            source = replace(as_domain(other, taught, taught[:0]), language=language)
            figures[f"{language} {name}"] = {
                "no labels": _figures(target.judged()),
                "with labels": _figures(target.judged([source])),
            }
    return figures


def hard_sentences(bench: Bench) -> dict[str, Any]:
    """By each of Blitzer's domains, adapted on its pool with the other three's labels."""
    files = [bench.data / "hard-sentences.tsv", Path(__file__).with_name("fresh-sentences.tsv")]
    sources, figures = targets.blitzer(bench), {}
    for name in DOMAINS:
        pool = pd.read_json(bench.pool(name), lines=True)[["text"]].assign(label=0)
        others = [source for source in sources if source.name != name]
        model = adapted(name, parsed(bench, f"pool-{name}", pool), others)
        for file in files:
            given = pd.read_csv(file, sep="\t", quoting=3)
            given["label"] = (given["label"] == "positive").astype(int)
            rows = judged(model, pa.Table.from_pandas(given.assign(relations=0)))
            wrong = rows.query("said != truth")["text"].tolist()
            figures[f"{file.stem}, {name}"] = {"right": 1 - len(wrong) / len(rows), "wrong": wrong}
    return figures


def suggested_labels(bench: Bench) -> dict[str, Any]:
    """On each tuning domain, for a model that had no label."""
    records, rng = [], np.random.default_rng(0)
    for name, own in pd.read_parquet(bench.data / "tuning.parquet").groupby("domain"):
        rows = parsed(bench, f"tuning-{name}", own.sample(frac=1, random_state=0))
        test, pool = rows[:_TESTS], rows[_TESTS:]
        first = adapted(name, pool)
        documents, model = first.lexicon.encode(texts_of(pool)), first.lexicon.model
        doubt = model.slope * model.scores(documents) - doubt_centre(first.fit.positive_share)
        draws = [rng.permutation(len(pool))[:_SUGGESTED] for _ in range(_RANDOM_DRAWS)]
        records.append(
            {
                "no labels": balanced_accuracy(judged(first, test)),
                "suggested": _once_labeled(pool, choose(documents, abs(doubt), _SUGGESTED), test),
                "at random": np.mean([_once_labeled(pool, draw, test) for draw in draws]),
            }
        )
    return pd.DataFrame(records).mean().round(4).to_dict()


def films(bench: Bench) -> dict[str, Any]:
    """IMDb through the command line: 74,000 reviews to adapt on, and the test split."""
    reviews, store = pd.read_parquet(bench.data / "imdb.parquet"), bench.fresh("imdb")
    pool, test = bench.work / "imdb-pool.parquet", bench.work / "imdb-test.parquet"
    is_test = reviews["split"] == "test"
    letters = reviews["text"].str.lower().str.replace(r"<br ?/?>|\W", "", regex=True)
    reviews[~letters.isin(letters[is_test])][["text"]].to_parquet(pool)  # The splits share copies.
    reviews[is_test][["text", "label"]].to_parquet(test)

    def sdams(command: str, *arguments: object) -> Any:
        call = [sys.executable, "-m", "sdams_spark", command, "--store", store, "--json"]
        return json.loads(subprocess.check_output([*call, *arguments]))

    def trained(*flags: str) -> dict[str, Any]:
        cost = measure("sdams_spark", "train", "--store", store, "--target=imdb", "--force", *flags)
        expected = sdams("status")["domains"]["imdb"]["model"]["expected_accuracy"]
        found = sdams("evaluate", f"--input=imdb={test}")
        return {"train": vars(cost), "expected": expected, "evaluate": found}

    measure("sdams_spark", "refresh", "--store", store, f"--unlabeled=imdb={pool}")
    figures = {"no labels": trained()}
    sources = [f"--labeled={d}={bench.data}/blitzer/{d}" for d in DOMAINS if d != "dvd"]
    measure("sdams_spark", "refresh", "--store", store, "--append", "--no-title", *sources)
    return figures | {
        "with labels": trained(),
        "with labels, on the sample alone": trained("--set=limits.whole_corpus=false"),
    }


def _once_labeled(pool: pa.Table, chosen: np.ndarray, test: pa.Table) -> float:
    is_chosen = np.isin(np.arange(len(pool)), chosen)
    target = as_domain("target", pool.filter(is_chosen), pool.filter(~is_chosen))
    model = train_lexicons([target], ["target"], Settings()).models["target"]
    return balanced_accuracy(judged(model, test))


def _figures(rows: pd.DataFrame) -> dict[str, float]:
    """Probabilities take both classes to be equally likely, so calibration is on an even draw."""
    polar = rows.query("truth != 'neutral'")
    even = polar.groupby("truth").sample(polar["truth"].value_counts().min(), random_state=0)
    figures = {
        "balanced accuracy": balanced_accuracy(rows),
        **rows[["low", "high", "share"]].mean(),
        "true share": np.mean(polar["truth"] == "positive"),
        "calibration error": calibration_error(even["probability"].values, even["label"].values),
        "in the natural mix": calibration_error(polar["probability"].values, polar["label"].values),
    }
    if len(polar) < len(rows):
        figures["true share of all"] = np.mean(rows["truth"] == "positive")
        for name, column in (("macro F1", "said"), ("with neutral", "said_of_three")):
            figures[name] = f1_score(rows["truth"], rows[column], labels=LABELS, average="macro")
    return {name: round(float(value), 3) for name, value in figures.items()}
