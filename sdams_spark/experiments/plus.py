"""The suites for sdams-plus: on a dataset's own test reviews, and on what users really have."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.experiments.dataset import TRAIN, as_domain, labels_of, texts_of, without
from sdams_spark.experiments.trials import LABELS, Lab, Result, Trial
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.domain_text import DomainText, encode_domain
from sdams_spark.learn.labels import with_labels
from sdams_spark.learn.plus.method import SdamsPlus
from sdams_spark.learn.plus.prior import Prior, Recipe
from sdams_spark.model.linear import LinearModel

_ABLATIONS = {
    "sdams-plus": Recipe(),
    "without the target's text": Recipe(text=0),
    "without the other domains' text": Recipe(source_text=0),
    "without the graph": Recipe(graph=0, graph_nodes=0),
    "without the seeds' own weight": Recipe(seeds=0, unseen_seeds=0),
    "without the labels' own weight": Recipe(labels=0),
}
_SOURCES, _TEST_PER_CLASS = 3, 500


def ablation(lab: Lab, name: str, draw: int) -> Iterator[Result]:
    """With the SDAMS paper's number of labels, and with none."""
    trial = lab.trial(name).drawn(LABELS, lab.rng("labels", name, draw))
    table, prior = f"Accuracy with {LABELS:,} source labels, and ablation", Prior(trial.task)
    yield Result(table, "source-only", trial.accuracy(trial.trained("source-only").model))
    for method, recipe in _ABLATIONS.items():
        fit, _ = SdamsPlus(recipe).fit_domain(trial.task, prior, trial.target)
        yield Result(table, method, trial.accuracy(fit.model))
    if draw:
        return
    table, alone = "Accuracy from the target's text alone", trial.with_sources([])
    task = replace(alone.task, domains=[replace(alone.target, graph=alone.target.graph[:0])])
    yield Result(table, "seeds alone", _accuracy_of_seeds(alone))
    for method, each in (("sdams-plus", alone), ("without the graph", replace(alone, task=task))):
        yield Result(table, method, each.accuracy(each.trained().model))


def all_labels(lab: Lab, name: str, _draw: int) -> Iterator[Result]:
    trial = lab.trial(name)
    for method in ("source-only", "sdams-plus"):
        fit = trial.trained(method)
        yield Result("Accuracy with all source labels", method, trial.accuracy(fit.model))
        yield Result("Expected calibration error", method, trial.calibration_error(fit.model))
        if expected := fit.expected_accuracy:
            yield Result("The middle of the range to expect", method, sum(expected) / 2)


def mixes(lab: Lab, name: str, draw: int) -> Iterator[Result]:
    """By the share of the target's unlabeled text that is positive."""
    split = _Split(lab, name, draw)
    for share in (0.1, 0.5, 0.9):
        trial = split.trial(split.sources, split.pool(share), texts_of(split.test))
        case, fit = f"{share:.0%} positive", trial.trained()
        yield from _against_source_only(case, trial, fit.model)
        yield Result("Expected calibration error", case, trial.calibration_error(fit.model))
        yield Result("Error in the estimated mix", case, abs((fit.positive_share or 0) - share))
        unlabeled = trial.accuracy(trial.with_sources([]).trained().model)
        yield Result("Balanced accuracy with no labels", case, unlabeled)
        yield Result("Balanced accuracy of the seeds alone", case, _accuracy_of_seeds(trial))


def stress(lab: Lab, name: str, draw: int) -> Iterator[Result]:
    """Poor labels, and little or short text."""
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
    for case, given in cases.items():
        trial = split.trial(*given)
        yield from _against_source_only(case, trial, trial.trained().model)


class _Split:
    """One draw of a target's balanced test set, its pool, and three other domains as sources.

    The pool's labels serve only to set its class mix.
    """

    def __init__(self, lab: Lab, name: str, draw: int) -> None:
        self.rng = lab.rng("split", name, draw)
        self._name, rows = name, self._shuffled(lab.dataset.rows(name, TRAIN))
        classes = [rows.filter(pc.field("label") == label) for label in (1, 0)]
        size = min(_TEST_PER_CLASS, *(len(each) // 2 for each in classes))
        self.test = pa.concat_tables(each[:size] for each in classes)
        self._positive, self._negative = (without(each, self.test) for each in classes)

        others = [other for other in lab.dataset.names if other != name]
        chosen = self.rng.permutation(others)[:_SOURCES].tolist()
        texts, share = [], LABELS // len(chosen)
        for other in chosen:
            rows = self._shuffled(without(lab.dataset.rows(other, TRAIN), self.test))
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


def _against_source_only(case: str, trial: Trial, adapted: LinearModel) -> Iterator[Result]:
    before, after = map(trial.accuracy, (trial.trained("source-only").model, adapted))
    yield Result("Gain over source-only", case, after - before)
    yield Result("Balanced accuracy of sdams-plus", case, after)
    yield Result("Balanced accuracy of source-only", case, before)


def _accuracy_of_seeds(trial: Trial) -> float:
    return trial.accuracy(LinearModel.unadapted(trial.task.vocabulary.seeds))


def _flipped(source: Domain, rng: np.random.Generator) -> Domain:
    is_flipped = rng.random(len(source.labels)) < 0.2
    return replace(source, labels=np.where(is_flipped, -source.labels, source.labels))


def _mostly_positive(source: Domain) -> Domain:
    positive, negative = (np.flatnonzero(source.labels == label) for label in (1, -1))
    return with_labels(source, np.concatenate([positive, negative[: len(positive) // 9 + 1]]))


def _first_sentences(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, r"([.!?]) .*", r"\1")
