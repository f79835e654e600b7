"""SDAMS-plus: unlabeled text and the graphs propose weights, and the labels correct them.

What is borrowed from the sources fades, term by term, as the target's own text comes to know it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sdams_spark.learn.calibration import USUAL_SLOPE, fit_mixture, fit_slope
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.evidence import TextEvidence, graph_evidence
from sdams_spark.learn.losses import Vector
from sdams_spark.learn.method import Needs, Task
from sdams_spark.learn.model import Convergence, DomainFit, Fit, LinearModel
from sdams_spark.learn.sdams import similarities
from sdams_spark.learn.sources import Labeled, balanced_accuracy, find_sources, held_out
from sdams_spark.learn.supervised import feature_scale, fit_pooled, fit_weights, held_out_slope
from sdams_spark.settings.methods import SdamsSettings

_ONE_SOURCE = (
    "The accuracy to expect is from folds of one source domain, so it is optimistic for any other."
)


@dataclass(frozen=True)
class Recipe:
    """How much each part counts, as chosen on the tuning domains. The ablation turns them off."""

    target_text: float = 1.0
    source_text: float = 0.8
    naive_bayes: float = 0.15
    graph: float = 6.0
    graph_limit: float = 1.5
    source_graphs: float = 0.3
    similarity: float = 0.5
    own_labels: float = 3.0
    evidence: float = 3.5
    rescaling: float = 1.5
    fading: float = 0.6
    flip: float = 0.15
    correction: bool = True
    centring: bool = True


RECIPE = Recipe()


class Teachers:
    """The sources, with what all targets share: their pooled model, and what their text says."""

    def __init__(self, sources: Sequence[Domain], settings: SdamsSettings) -> None:
        self.sources, self.settings = sources, settings
        self.pooled, self.convergence = fit_pooled(sources, settings)
        self.polarities = [TextEvidence(s.text, self.pooled.weights).polarity for s in sources]


@dataclass(frozen=True)
class Adapted:
    model: LinearModel
    text_scores: Vector
    """The target's labeled, then unlabeled reviews, each scored without its own votes."""
    positive_share: float
    moved: float
    source_shares: dict[str, float]
    solves: tuple[Convergence, ...]


@dataclass(frozen=True)
class Calibration:
    """What was learnt by treating labeled reviews as if they were a target's."""

    slope: float = USUAL_SLOPE
    accuracies: tuple[tuple[str, float], ...] = ()

    def applied(self, adapted: Adapted, name: str = "") -> DomainFit:
        values = [accuracy for _, accuracy in self.accuracies]
        own = [accuracy for domain, accuracy in self.accuracies if domain == name]
        return DomainFit(
            replace(adapted.model, slope=self.slope),
            adapted.source_shares,
            adapted.moved,
            expected_accuracy=(min(values), max(values)) if values else None,
            held_out_accuracy=float(np.mean(own)) if own else None,
            positive_share=adapted.positive_share,
        )


class SdamsPlus:
    needs = Needs(graphs=True)

    def fit(self, task: Task) -> Fit:
        return fit(task.domains, task.target_names, task.settings.sdams, task.settings.seed)


def fit(
    domains: Sequence[Domain], targets: Sequence[str], settings: SdamsSettings, seed: int
) -> Fit:
    sources, notes = find_sources(domains)
    teachers = Teachers(sources, settings)
    calibration = calibrate(teachers, seed)
    if len({name for name, _ in calibration.accuracies}) == 1:
        notes = (*notes, _ONE_SOURCE)
    fits, solves = {}, [teachers.convergence]
    for target in (domain for domain in domains if domain.name in targets):
        adapted = adapt(teachers, target)
        fits[target.name] = calibration.applied(adapted, target.name)
        solves += adapted.solves
    shared = replace(teachers.pooled, slope=held_out_slope(sources, settings, seed))
    return Fit(fits, shared, tuple(solves), notes)


def calibrate(teachers: Teachers, seed: int) -> Calibration:
    """Adapt to each held-out source without its labels, and score it with them."""
    tolerance = max(teachers.settings.tolerance, 0.01)  # These models are only measured.
    rough, results = teachers.settings.model_copy(update={"tolerance": tolerance}), []
    for training, test in held_out(teachers.sources, seed):
        scores = adapt(Teachers(training, rough), test).text_scores[: len(test.labels)]
        results.append((test.name, test.labels, scores))
    if not results:
        return Calibration()
    slope = float(np.median([fit_slope(scores, labels) for _, labels, scores in results]))
    return Calibration(slope, tuple((name, balanced_accuracy(y, s)) for name, y, s in results))


def adapt(teachers: Teachers, target: Domain, recipe: Recipe = RECIPE) -> Adapted:
    """The target's own labels count only if it is also among the teachers' sources."""
    sources, pooled, text = teachers.sources, teachers.pooled, target.text
    emphasis = _emphasis(teachers, target, recipe)
    data = Labeled.pool(sources, emphasis)
    ratio = data.log_count_ratio()
    from_text = TextEvidence(text, pooled.weights)
    known = recipe.target_text * from_text.familiarity

    own = recipe.target_text * from_text.polarity
    source_text = np.average(teachers.polarities, axis=0, weights=emphasis)
    borrowed = (1 - known) * (recipe.source_text * source_text + recipe.naive_bayes * ratio)
    graphs = [(s.graph, recipe.source_graphs) for s in sources if s.name != target.name]
    from_graph = graph_evidence([(target.graph, 1), *graphs], own + borrowed)
    own += (
        (1 - known) * recipe.graph_limit * np.tanh(recipe.graph * from_graph / recipe.graph_limit)
    )

    learnt, solves = pooled.weights, []
    if recipe.correction:
        offset = recipe.evidence * _source_scores(teachers, target, own + borrowed, recipe)
        # The target's topic words shift all source reviews alike, which is no error to correct.
        offset -= np.average(offset, weights=data.weights)
        scale = feature_scale(ratio + recipe.rescaling * (own + borrowed)) * (
            1 - recipe.fading * known
        )
        name = f"adaptation to {target.name}"
        learnt, convergence = fit_weights(name, data, scale, teachers.settings, offset)
        solves.append(convergence)

    from_global = (1 - known) * pooled.weights
    from_sources = learnt + recipe.evidence * borrowed - from_global
    model = LinearModel(from_global, from_sources, recipe.evidence * own)
    self_influence = (
        recipe.evidence
        * recipe.target_text
        * from_text.self_influence(len(text), np.ones_like(own))
    )
    scores = model.scores(text) - self_influence
    share, centre = fit_mixture(scores)
    if recipe.centring:
        # The shift comes from the domain's everyday words, so they are the ones to give it back.
        reach = text.scores(from_text.familiarity)
        step = centre * len(reach) / reach.sum() if reach.any() else 0.0
        model = replace(model, from_target=model.from_target - step * from_text.familiarity)
        scores -= step * reach
    moved = float(np.mean((model.scores(text) > 0) != (pooled.scores(text) > 0)))
    counted = emphasis * [len(source.labels) for source in sources]
    shares = {s.name: float(n / counted.sum()) for s, n in zip(sources, counted, strict=True)}
    return Adapted(model, scores, share, moved, shares, tuple(solves))


def _source_scores(teachers: Teachers, target: Domain, evidence: Vector, recipe: Recipe) -> Vector:
    """The labeled reviews, scored by the target's evidence.

    A term that a source's own text clearly uses the other way keeps that source's polarity here.
    Otherwise the source's labels would take a word that flips for a mistake, and undo it.
    """
    scores = []
    for source, polarity in zip(teachers.sources, teachers.polarities, strict=True):
        flips = (evidence * polarity < -recipe.flip) & (source.name != target.name)
        scores.append(source.labeled.scores(np.where(flips, polarity, evidence)))
    return np.concatenate(scores)


def _emphasis(teachers: Teachers, target: Domain, recipe: Recipe) -> Vector:
    """How much one label of each source counts: 1 on average, and more for the target's own."""
    sources = teachers.sources
    others = [source for source in sources if source.name != target.name]
    if not others:
        return np.ones(len(sources))
    S = similarities(others, target, teachers.settings.similarity)
    closeness = (S + 0.25 * S.mean() + 1e-9) ** recipe.similarity
    emphasis = np.full(len(sources), recipe.own_labels)
    emphasis[[source.name != target.name for source in sources]] = closeness / np.average(
        closeness, weights=[len(source.labels) for source in others]
    )
    return emphasis
