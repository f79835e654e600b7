"""The methods `pca-ss`, `fe` and `ss-fe`, put together from selection and the ensemble."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sdams_spark.learn.calibration import fit_slope
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.fit import DomainFit, Fit
from sdams_spark.learn.labels import Labeled, even_rows, find_sources, folds
from sdams_spark.learn.method import Needs, Task
from sdams_spark.learn.ss_fe.ensemble import GROUPS, base_classifiers, fit_theta, naive_bayes
from sdams_spark.learn.ss_fe.selection import ConceptSpace
from sdams_spark.model.linear import LinearModel
from sdams_spark.settings.methods import SsFeSettings
from sdams_spark.text.terms.specs import WORDS
from sdams_spark.text.terms.vocabulary import Documents


class PcaSs:
    """Naive Bayes on the source reviews that selection keeps."""

    needs = Needs(features=WORDS)

    def fit(self, task: Task) -> Fit:
        sources, notes = find_sources(task.domains)
        data, unigrams, fits = Labeled.pool(sources), _fit_unigrams(sources, task.settings.seed), {}
        for target in task.targets:
            kept, note = _select(data, target, task)
            change = naive_bayes(data.documents[kept], data.labels[kept]) - unigrams.weights
            fits[target.name] = DomainFit(replace(unigrams, from_sources=change), notes=(note,))
        return Fit(fits, unigrams, notes=notes)


class Fe:
    """The feature ensemble, over tagged words. Its global model is over plain words."""

    needs = Needs(target_labels=True, tags=True, features=WORDS)
    selects = False

    def fit(self, task: Task) -> Fit:
        sources, notes = find_sources(task.domains)
        fits = {target.name: self._fit_target(task, sources, target) for target in task.targets}
        return Fit(fits, _fit_unigrams(sources, task.settings.seed), notes=notes)

    def _fit_target(self, task: Task, sources: Sequence[Domain], target: Domain) -> DomainFit:
        tagged = task.tagged
        assert tagged is not None
        others = [source for source in sources if source.name != target.name]
        rows = {domain.name: even_rows(domain.labels) for domain in task.domains}
        documents = Documents.stack(tagged.documents[s.name][rows[s.name]] for s in others)
        data = Labeled.pool(others)
        kept, *notes = _select(data, target, task) if self.selects else (slice(None),)
        base = base_classifiers(documents[kept], data.labels[kept], tagged.groups)
        g = (tagged.documents[target.name].terms @ base).toarray()
        theta, intercept = fit_theta(g, target.labels, task.settings.seed)
        slope = fit_slope(g @ theta + intercept, target.labels)
        even = base @ np.full(len(GROUPS), 1 / len(GROUPS))
        model = LinearModel(np.zeros_like(even), even, base @ theta - even, intercept, 0, slope)
        listed = ", ".join(f"{k} {weight:.2f}" for k, weight in zip(GROUPS, theta, strict=True))
        return DomainFit(model, notes=(*notes, f"Tag groups weigh {listed}."))


class SsFe(Fe):
    """The feature ensemble, on the source reviews that selection keeps."""

    selects = True


def _fit_unigrams(sources: Sequence[Domain], seed: int) -> LinearModel:
    """Naive Bayes on all the labels. It is overconfident, so a slope is fitted on folds."""
    data = Labeled.pool(sources)
    scores = np.zeros(len(data.labels))
    for train, test in folds(data.labels, 3, seed):
        weights = naive_bayes(data.documents[train], data.labels[train])
        scores[test] = data.documents.terms[test] @ weights
    weights = naive_bayes(data.documents, data.labels)
    zeros = np.zeros_like(weights)
    return LinearModel(weights, zeros, zeros, length_power=0, slope=fit_slope(scores, data.labels))


def concept_space(target: Domain, settings: SsFeSettings, seed: int) -> ConceptSpace:
    """From a seeded sample of the target's reviews, labeled or not."""
    text = target.text
    rows = np.random.default_rng(seed).permutation(len(text))[: settings.concept_sample]
    return ConceptSpace(text[rows], settings)


def _select(data: Labeled, target: Domain, task: Task) -> tuple[NDArray, str]:
    settings = task.settings.ss_fe
    kept = concept_space(target, settings, task.settings.seed).selects(data.documents, data.labels)
    sampled = min(settings.concept_sample, len(target.labeled) + len(target.unlabeled))
    return kept, (
        f"Selection kept {kept.sum():,} of {len(kept):,} source reviews, "
        f"by their distance from {sampled:,} of this domain's."
    )
