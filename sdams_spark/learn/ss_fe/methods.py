"""The methods `pca-ss`, `fe` and `ss-fe`, put together from selection and the ensemble."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sdams_spark.learn.calibration import fit_slope
from sdams_spark.learn.domain import Domain, Tagged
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
    needs = Needs(features=WORDS)

    def fit(self, task: Task) -> Fit:
        return fit_pca_ss(task.domains, task.target_names, task.settings.ss_fe, task.settings.seed)


class Fe:
    needs = Needs(target_labels=True, tags=True, features=WORDS)
    selects = False

    def fit(self, task: Task) -> Fit:
        assert task.tagged is not None
        selection, seed = task.settings.ss_fe if self.selects else None, task.settings.seed
        return fit_ensembles(task.domains, task.tagged, task.target_names, selection, seed)


class SsFe(Fe):
    selects = True


def fit_pca_ss(
    domains: Sequence[Domain], targets: Sequence[str], settings: SsFeSettings, seed: int
) -> Fit:
    """Naive Bayes on the selected reviews. The domains are over plain words."""
    sources, notes = find_sources(domains)
    data, unigrams = Labeled.pool(sources), fit_unigrams(sources, seed)
    fits = {}
    for target in (domain for domain in domains if domain.name in targets):
        kept, note = _select(data, target, settings, seed)
        selected = naive_bayes(data.documents[kept], data.labels[kept])
        fits[target.name] = DomainFit(
            replace(unigrams, from_sources=selected - unigrams.weights), notes=(note,)
        )
    return Fit(fits, unigrams, notes=notes)


def fit_ensembles(
    domains: Sequence[Domain],
    tagged: Tagged,
    targets: Sequence[str],
    selection: SsFeSettings | None,
    seed: int,
) -> Fit:
    """FE, or SS-FE if `selection` is given. The global model is over `domains`' plain words."""
    sources, notes = find_sources(domains)
    teaching = {d.name: tagged.documents[d.name][even_rows(d.labels)] for d in domains}
    fits = {}
    for target in (domain for domain in domains if domain.name in targets):
        others = [source for source in sources if source.name != target.name]
        data = Labeled.pool(others)
        documents, labels = Documents.stack(teaching[s.name] for s in others), data.labels
        remarks = []
        if selection:
            kept, note = _select(data, target, selection, seed)
            documents, labels, remarks = documents[kept], labels[kept], [note]
        base = base_classifiers(documents, labels, tagged.groups)
        g = (tagged.documents[target.name].terms @ base).toarray()
        theta, intercept = fit_theta(g, target.labels, seed)
        slope = fit_slope(g @ theta + intercept, target.labels)
        even = base @ np.full(len(GROUPS), 1 / len(GROUPS))
        model = LinearModel(np.zeros_like(even), even, base @ theta - even, intercept, 0, slope)
        listed = ", ".join(f"{k} {weight:.2f}" for k, weight in zip(GROUPS, theta, strict=True))
        fits[target.name] = DomainFit(model, notes=(*remarks, f"Tag groups weigh {listed}."))
    return Fit(fits, fit_unigrams(sources, seed), notes=notes)


def fit_unigrams(sources: Sequence[Domain], seed: int) -> LinearModel:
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


def _select(
    data: Labeled, target: Domain, settings: SsFeSettings, seed: int
) -> tuple[NDArray, str]:
    kept = concept_space(target, settings, seed).selects(data.documents, data.labels)
    sampled = min(settings.concept_sample, len(target.labeled) + len(target.unlabeled))
    return kept, (
        f"Selection kept {kept.sum():,} of {len(kept):,} source reviews, "
        f"by their distance from {sampled:,} of this domain's."
    )
