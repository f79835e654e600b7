"""The files and the jobs of two nights, for any place, and how to compare what they leave."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from deltalake import DeltaTable, write_deltalake

from sdams_spark import api
from sdams_spark.cli import sample
from tests.alerts.days import SIREN, history, saying
from tests.corpus.stored import stored_counts
from tests.helpers import open_store, sample_rows, write_jsonl

FIRST = [
    *sample_rows("books", 200),
    *sample_rows("electronics", 200),
    *sample_rows("kitchen", 200, labeled=False),
]
SECOND, THIRD = (sample_rows("kitchen", 100, seed, labeled=False) for seed in (1, 2))
THEMES = {"Boiling": "kettle", "Cutting": "blade"}
PERSON = "Jennifer Johnson"
NO_ENCODER = "learned from its words alone"


def write_inputs(folder):
    write_jsonl(folder / "first/reviews.jsonl", FIRST)
    write_jsonl(folder / "third/reviews.jsonl", THIRD)
    rows = pd.DataFrame([*SECOND, {"text": "This deleted kettle is awful."}])
    write_deltalake(folder / "second", rows[["text"]])
    DeltaTable(folder / "second").delete("text LIKE '%deleted%'")

    shops = pd.read_csv(io.StringIO(sample.as_csv("kitchen")))
    shops["text"] += f" I told {PERSON} so."
    shops.to_csv(folder / "shops.csv", index=False)
    rng = np.random.default_rng(0)
    days = pd.DataFrame(history(rng, 10) + saying(rng, 9, 20, SIREN), columns=["date", "_", "text"])
    days[["date", "text"]].to_parquet(folder / "days", partition_cols=["date"])


def write_guidance(folder):
    """The user's own files, which stay on the machine that submits."""
    (folder / "own").mkdir()
    (folder / "own/my themes.csv").write_text("\n".join(["theme", *THEMES, ""]))
    with (folder / "own/my sheet.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("text", "themes", "drawn"))
        for text in (row["text"] for row in FIRST[-60:]):
            names = ";".join(name for name, word in THEMES.items() if word in text)
            writer.writerow((text, names or "none", "random"))
    (folder / "own/night.toml").write_text('append = true\nthemes = "own/my themes.csv"\n')


def first_run(inputs, store):
    reviews = ["--labeled", f"{inputs}/first", "--domain-column", "domain"]
    return ["run", "--method", "sdams", "--store", store, *reviews]


def append(inputs, store, night="second"):
    own = ["--config", "own/night.toml", "--coded", "own/my sheet.csv"]
    reviews = f"--unlabeled=kitchen={inputs}/{night}"
    return ["run", "--method", "sdams", "--store", store, reviews, *own]


def score(inputs, store, output):
    return ["score", "--store", store, f"--input=kitchen={inputs}/shops.csv", "--output", output]


def insights(inputs, store, output):
    reviews = [f"--input=kitchen={inputs}/shops.csv", "--by=shop", "--date-column=date"]
    return ["insights", "--store", store, *reviews, "--output", output]


def alerts(inputs, store):
    return ["alerts", "--store", store, f"--input=kitchen={inputs}/days", "--date-column=date"]


def outcomes(store):
    """Of each job, oldest first."""
    return [line.outcome for line in reversed(open_store(store).events().history())]


def assert_same_run(store, local):
    """The counts are equal, and so is every model's score of every review."""
    assert stored_counts(store) == stored_counts(local)
    texts = [row["text"] for row in FIRST + SECOND + THIRD]
    for domain in ("books", "electronics", "kitchen"):
        ours, theirs = (
            [each.score for each in api.load(path).score(domain, texts)] for path in (store, local)
        )
        assert ours == pytest.approx(theirs, abs=1e-9)


def assert_same_themes(store, local):
    """Between processes, rounding in float32 can move a fitted weight by a hundredth or two."""

    def themes(path):
        run = open_store(path).manifest()
        for name, record in run.models.items():
            file = path / f"runs/{run.id}/models/{record.themes_sha256[:32]}.json"
            yield from ((name, theme) for theme in json.loads(file.read_text())["themes"])

    for (name, ours), (other, theirs) in zip(themes(store), themes(local), strict=True):
        assert (name, ours["name"]) == (other, theirs["name"])
        for word, weight in theirs["weights"].items():
            if abs(weight) > 0.2:  # Smaller ones lie near the limit below which they are dropped.
                assert ours["weights"][word] == pytest.approx(weight, abs=0.05)
    assert {theme["name"] for _, theme in themes(store)} > set(THEMES)
