"""SDAMS-plus: the target's own text and graph propose weights, and the labels correct them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sdams_spark.learn.domain import Domain
from sdams_spark.learn.evidence import TextEvidence, graph_evidence
from sdams_spark.learn.losses import Vector
from sdams_spark.learn.model import Convergence, LinearModel
from sdams_spark.learn.sdams import similarities
from sdams_spark.learn.sources import Labeled
from sdams_spark.learn.supervised import feature_scale, fit_weights
from sdams_spark.settings.methods import SdamsSettings
from sdams_spark.text.features import Documents


@dataclass(frozen=True)
class Recipe:
    """How much each part counts, as chosen on the tuning domains. The ablation turns them off."""

    text: float = 1.0
    graph: float = 1.0
    similarity: float = 0.5
    own_labels: float = 3.0
    rescaling: float = 2.0
    naive_bayes: float = 0.3
    evidence: float = 3.5
    correct: bool = True


@dataclass(frozen=True)
class Adapted:
    model: LinearModel
    text_scores: Vector
    """The target's labeled, then unlabeled reviews, each scored without its own votes."""
    source_shares: dict[str, float]
    solves: tuple[Convergence, ...]


def adapt(
    sources: Sequence[Domain],
    pooled: LinearModel,
    target: Domain,
    settings: SdamsSettings,
    recipe: Recipe = Recipe(),  # noqa: B008 (frozen)
) -> Adapted:
    """`sources` has the target too if its labels may be used. `pooled` is their source-only model."""
    emphasis = _emphasis(sources, target, settings, recipe)
    data = Labeled.pool(sources, emphasis)
    ratio = data.log_count_ratio()
    text = Documents.stack([target.labeled, target.unlabeled])
    from_text = TextEvidence(text, pooled.weights)
    evidence = recipe.text * from_text.polarity
    evidence = evidence + recipe.graph * graph_evidence(target.graph, 2 * evidence + ratio / 2)

    own, prior = recipe.evidence * evidence, recipe.naive_bayes * ratio
    learnt, solves = pooled.weights, ()
    if recipe.correct:
        # The target's topic words shift all source reviews alike, which is no error to correct.
        offset = data.documents.terms @ (own + prior) / np.sqrt(data.documents.lengths)
        offset -= np.average(offset, weights=data.weights)
        scale = feature_scale(ratio + recipe.rescaling * evidence)
        learnt, convergence = fit_weights(f"adaptation to {target.name}", data, scale, settings, offset)
        solves = (convergence,)

    model = LinearModel(pooled.weights, learnt + prior - pooled.weights, own)
    text_scores = model.scores(text) - recipe.evidence * recipe.text * from_text.self_influence()
    counted = emphasis * [len(source.labels) for source in sources]
    shares = {s.name: float(n / counted.sum()) for s, n in zip(sources, counted, strict=True)}
    return Adapted(model, text_scores, shares, solves)


def _emphasis(
    sources: Sequence[Domain], target: Domain, settings: SdamsSettings, recipe: Recipe
) -> Vector:
    """How much one label of each source counts: 1 on average, and more for the target's own."""
    emphasis = np.full(len(sources), recipe.own_labels)
    is_other = np.array([source.name != target.name for source in sources])
    if not is_other.any():
        return np.ones(len(sources))
    others = [source for source in sources if source.name != target.name]
    S = similarities(others, target, settings.similarity)
    closeness = (S + 0.25 * S.mean() + 1e-9) ** recipe.similarity
    emphasis[is_other] = closeness / np.average(closeness, weights=[len(s.labels) for s in others])
    return emphasis
from sdams_spark.learn.source_only import fit
