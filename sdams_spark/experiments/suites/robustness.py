"""sdams-plus on what users really have: skewed pools, poor labels, little or short text.

Each labeled domain is split into a balanced test set and a pool, whose labels serve only to set
its class mix. Three other domains, drawn at random, are the sources.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from sdams_spark.experiments.dataset import TRAIN, as_domain, labels_of, texts_of, without
from sdams_spark.experiments.findings import Findings, dot_plot
from sdams_spark.experiments.trials import LABELS, Lab, Record, Trial, seeds_alone, trained
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.domain_text import DomainText, encode_domain
from sdams_spark.learn.fit import DomainFit
from sdams_spark.learn.labels import with_labels
from sdams_spark.learn.metrics import calibration_error

_SOURCES, _TEST_PER_CLASS = 3, 500
_MIXES = (0.1, 0.5, 0.9)


def run_mixes(lab: Lab) -> Findings:
    records = lab.cases(_mixes, lab.draws)
    measures = ["source-only", "sdams-plus", "calibration error", "share error"]
    tables = {
        "Balanced accuracy by the pool's class mix": _summary(records, measures),
        "With no labels": _summary(
            records.assign(gain=records["no labels"] - records["seeds alone"]),
            ["seeds alone", "no labels"],
        ),
        "Gain over source-only": records.pivot_table("gain", "target", "case"),
    }
    return Findings({"mixes": records}, tables, {"Gain": dot_plot(records, "gain", "case")})


def run_stress(lab: Lab) -> Findings:
    records = lab.cases(_stresses, lab.draws)
    tables = {"Balanced accuracy": _summary(records, ["source-only", "sdams-plus"])}
    return Findings({"stress": records}, tables, {"Gain": dot_plot(records, "gain", "case")})


def _summary(records: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    worst = records.pivot_table("gain", "case", "target").min(axis=1)
    means = records.groupby("case", sort=False)[list(measures)].mean()
    return means.assign(**{"worst domain's gain": worst})


class _Split:
    """One draw of a target's test set, its pool, and its sources."""

    def __init__(self, lab: Lab, name: str, draw: int) -> None:
        self.rng = lab.rng("split", name, draw)
        self._name, rows = name, self._shuffled(lab.dataset.rows(name, TRAIN))
        classes = [rows.filter(pc.field("label") == label) for label in (1, 0)]
        size = min(_TEST_PER_CLASS, *(len(each) // 2 for each in classes))
        self.test = pa.concat_tables(each[:size] for each in classes)
        self._positive, self._negative = (without(each, self.test) for each in classes)

        others = [other for other in lab.dataset.names if other != name]
        chosen = self.rng.permutation(others)[:_SOURCES].tolist()
        texts = []
        for other in chosen:
            rows, share = (
                self._shuffled(without(lab.dataset.rows(other, TRAIN), self.test)),
                LABELS // len(chosen),
            )
            texts.append(as_domain(other, rows[:share], rows[share:]))
        whole = as_domain(name, self.test[:0], without(pa.concat_tables(classes), self.test))
        self._task = lab.task([*texts, whole])
        self.sources = self._task.domains[:-1]

    def pool(self, share: float, most: float = np.inf) -> DomainText:
        """As many reviews as can be had at this share of positive ones."""
        size = min(len(self._positive) / share, len(self._negative) / (1 - share), most)
        parts = [self._positive[: round(size * share)], self._negative[: round(size * (1 - share))]]
        return as_domain(self._name, self.test[:0], pa.concat_tables(parts))

    def trial(self, sources: Sequence[Domain], pool: DomainText, test: pa.Array) -> Trial:
        vocabulary = self._task.vocabulary
        task = replace(self._task, domains=[*sources, encode_domain(pool, vocabulary)])
        return Trial(task, vocabulary.encode(test), labels_of(self.test))

    def _shuffled(self, rows: pa.Table) -> pa.Table:
        return rows.take(self.rng.permutation(len(rows)))


def _compare(trial: Trial, adapted: DomainFit) -> Record:
    before = trial.accuracy(trained(trial.task, "source-only").model)
    after = trial.accuracy(adapted.model)
    return {"source-only": before, "sdams-plus": after, "gain": after - before}


def _mixes(lab: Lab, name: str, draw: int) -> list[Record]:
    split, records = _Split(lab, name, draw), []
    for share in _MIXES:
        trial = split.trial(split.sources, split.pool(share), texts_of(split.test))
        fit, alone = trained(trial.task, "sdams-plus"), trial.with_sources([])
        probabilities = expit(fit.model.slope * fit.model.scores(trial.test))
        extras = {
            "calibration error": calibration_error(probabilities, trial.labels),
            "share error": abs((fit.positive_share or 0) - share),
            "seeds alone": trial.accuracy(seeds_alone(alone)),
            "no labels": trial.accuracy(trained(alone, "sdams-plus").model),
        }
        records.append({"case": f"{share:.0%} positive"} | _compare(trial, fit) | extras)
    return records


def _stresses(lab: Lab, name: str, draw: int) -> list[Record]:
    split = _Split(lab, name, draw)
    sources, rng, pool, test = split.sources, split.rng, split.pool(0.7), texts_of(split.test)
    first, *rest = sources
    unrelated = replace(first, labels=rng.permutation(first.labels))
    one_line = replace(pool, unlabeled=_first_sentences(pool.unlabeled), pairs=pool.pairs[:0])
    cases = {
        "a pool that is 70% positive": (sources, pool, test),
        "one source": ([first], pool, test),
        "a fifth of the labels flipped": ([_flipped(each, rng) for each in sources], pool, test),
        "labels 90% positive": (list(map(_mostly_positive, sources)), pool, test),
        "one source's labels at random": ([unrelated, *rest], pool, test),
        "a pool of 200": (sources, split.pool(0.7, 200), test),
        "a pool of 20": (sources, split.pool(0.7, 20), test),
        "first sentences only": (sources, one_line, _first_sentences(test)),
    }
    trials = {case: split.trial(*given) for case, given in cases.items()}
    return [
        {"case": case} | _compare(trial, trained(trial.task, "sdams-plus"))
        for case, trial in trials.items()
    ]


def _flipped(source: Domain, rng: np.random.Generator) -> Domain:
    return replace(
        source, labels=source.labels * np.where(rng.random(len(source.labels)) < 0.2, -1, 1)
    )


def _mostly_positive(source: Domain) -> Domain:
    positive, negative = (np.flatnonzero(source.labels == label) for label in (1, -1))
    return with_labels(source, np.concatenate([positive, negative[: len(positive) // 9 + 1]]))


def _first_sentences(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, r"([.!?]) .*", r"\1")
