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

from sdams_spark.experiments.dataset import TRAIN, as_domain, labels_of, texts_of, without
from sdams_spark.experiments.findings import Findings, dot_plot
from sdams_spark.experiments.trials import LABELS, Lab, Record
from sdams_spark.learn import plus
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.encoding import DomainText, encode_domain, encode_domains
from sdams_spark.learn.metrics import calibration_error
from sdams_spark.learn.sources import balanced_accuracy, evened, with_labels
from sdams_spark.text.features import Vocabulary

_SOURCES, _TEST_PER_CLASS = 3, 500
_MIXES = (0.1, 0.5, 0.9)


def run_mixes(lab: Lab) -> Findings:
    records = lab.cases(_mixes, lab.draws)
    measures = ["source-only", "sdams-plus", "graph's gain", "calibration error", "share error"]
    tables = {
        "Balanced accuracy by the pool's class mix": _summary(records, measures),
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
        self.rng, self.settings = lab.rng("split", name, draw), lab.settings.sdams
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
        self.vocabulary: Vocabulary
        self.vocabulary, (*sources, _) = encode_domains([*texts, whole])
        self.sources = [evened(source) for source in sources]

    def pool(self, share: float, most: float = np.inf) -> DomainText:
        """As many reviews as can be had at this share of positive ones."""
        size = min(len(self._positive) / share, len(self._negative) / (1 - share), most)
        parts = [self._positive[: round(size * share)], self._negative[: round(size * (1 - share))]]
        return as_domain(self._name, self.test[:0], pa.concat_tables(parts))

    def compare(self, teachers: plus.Teachers, adapted: plus.Adapted, texts: pa.Array) -> Record:
        documents, labels = self.vocabulary.encode(texts), labels_of(self.test)
        before, after = (
            balanced_accuracy(labels, m.scores(documents)) for m in (teachers.pooled, adapted.model)
        )
        return {"source-only": before, "sdams-plus": after, "gain": after - before}

    def _shuffled(self, rows: pa.Table) -> pa.Table:
        return rows.take(self.rng.permutation(len(rows)))


def _mixes(lab: Lab, name: str, draw: int) -> list[Record]:
    split = _Split(lab, name, draw)
    teachers = plus.Teachers(split.sources, split.settings)
    calibration = plus.calibrate(teachers, lab.settings.seed)
    documents, labels = split.vocabulary.encode(texts_of(split.test)), labels_of(split.test)
    records = []
    for share in _MIXES:
        target = encode_domain(split.pool(share), split.vocabulary)
        adapted = plus.adapt(teachers, target)
        record, fit = (
            split.compare(teachers, adapted, texts_of(split.test)),
            calibration.applied(adapted),
        )
        graphless = plus.adapt(teachers, target, replace(plus.RECIPE, graph=0)).model
        probabilities = fit.model.probabilities(fit.model.scores(documents))
        extras = {
            "graph's gain": record["sdams-plus"]
            - balanced_accuracy(labels, graphless.scores(documents)),
            "calibration error": calibration_error(probabilities, labels),
            "share error": abs((fit.positive_share or 0) - share),
        }
        records.append({"case": f"{share:.0%} positive"} | record | extras)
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
        "labels 90% positive": ([evened(_mostly_positive(each)) for each in sources], pool, test),
        "one source's labels at random": ([unrelated, *rest], pool, test),
        "a pool of 200": (sources, split.pool(0.7, 200), test),
        "a pool of 20": (sources, split.pool(0.7, 20), test),
        "first sentences only": (sources, one_line, _first_sentences(test)),
    }
    usual, records = plus.Teachers(sources, split.settings), []
    for case, (given, text, texts) in cases.items():
        teachers = usual if given is sources else plus.Teachers(given, split.settings)
        adapted = plus.adapt(teachers, encode_domain(text, split.vocabulary))
        records.append({"case": case} | split.compare(teachers, adapted, texts))
    return records


def _flipped(source: Domain, rng: np.random.Generator) -> Domain:
    return replace(
        source, labels=source.labels * np.where(rng.random(len(source.labels)) < 0.2, -1, 1)
    )


def _mostly_positive(source: Domain) -> Domain:
    positive, negative = (np.flatnonzero(source.labels == label) for label in (1, -1))
    return with_labels(source, np.concatenate([positive, negative[: len(positive) // 9 + 1]]))


def _first_sentences(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, r"([.!?]) .*", r"\1")
