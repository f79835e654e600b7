"""The F1 of complaints and of praise, against people's coding. No Spark."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.metrics import f1_score

from benchmarks.measuring import Bench
from benchmarks.targets import adapted, unparsed
from sdams_spark.model.clause_sides import judge_clauses
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.markup import plain_text


def against_coded_opinions(bench: Bench) -> dict[str, Any]:
    """A text has a complaint if any clause does. Models learn from the other rows, unlabeled."""
    figures = {}
    for name, language, rows in _coded_sets(bench):
        pool = unparsed(rows[~rows["is_test"]].drop_duplicates("text").assign(label=0))
        lexicon = adapted(name, pool, language=language).lexicon
        tested = rows[rows["is_test"] & (rows["complaints"] | rows["praise"])]
        texts = plain_text(pa.array(tested["text"], pa.string()))
        clauses = split_clauses(texts, language)
        sides = judge_clauses(clauses, lexicon, lexicon.model.slope * lexicon.scores(texts)).sides
        figures[name] = {
            kind: round(f1_score(tested[kind], np.isin(range(len(texts)), clauses.rows[has])), 3)
            for kind, has in (("complaints", sides < 0), ("praise", sides > 0))
        }
    return figures


def _coded_sets(bench: Bench) -> Iterator[tuple[str, str, pd.DataFrame]]:
    rows = pd.read_parquet(bench.data / "coded.parquet").query("set == 'services'")
    themes, complaints = rows["themes"].map(len), rows["complaints"].map(len)
    is_test = np.arange(len(rows)) >= 0.6 * len(rows)
    rows = rows.assign(complaints=complaints > 0, praise=themes > complaints, is_test=is_test)
    yield "services", "en", rows

    sentences = pd.read_parquet(bench.data / "categories.parquet").query("native")
    for (language, domain), rows in sentences.groupby(["language", "domain"]):
        is_test = rows["split"] == "test" if language != "it" else np.arange(len(rows)) % 2 == 1
        said = [{each["polarity"] for each in opinions} for opinions in rows["opinions"]]
        complaints, praise = ([side in each for each in said] for side in ("negative", "positive"))
        rows = rows.assign(complaints=complaints, praise=praise, is_test=is_test)
        yield f"{language} {domain}", language, rows
