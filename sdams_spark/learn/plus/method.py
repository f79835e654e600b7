"""SDAMS-plus: seed words and any labels make a first guess, and a domain's own text refines it."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sdams_spark.learn.admm import Convergence
from sdams_spark.learn.calibration import anchored_threshold, expected_accuracy, usual_slope
from sdams_spark.learn.domain import Domain, Graph
from sdams_spark.learn.method import DomainFit, Fit, Needs, Task
from sdams_spark.learn.metrics import has_both_classes
from sdams_spark.learn.plus.fine_tuning import fine_tune
from sdams_spark.learn.plus.prior import Prior, Recipe
from sdams_spark.learn.pseudo_labels import TextEvidence
from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.text.terms.term import Kind, Terms
from sdams_spark.text.terms.vocabulary import Documents

_HALF_FAMILIAR = 30
"""A term in this many reviews keeps half of what it borrows."""
_EVERYDAY_SHARE, _BOILERPLATE_SHARE = 0.03, 0.9
_GRAPH_SHARPNESS, _PSEUDO_EDGES = 0.7, 2.0
_STEP, _HALF_STEP_LABELS = 0.5, 300
_ROUNDS, _CONVERGED, _DRIFTED = 5, 0.997, 0.97


@dataclass(frozen=True)
class SdamsPlus:
    recipe: Recipe = Recipe()  # noqa: RUF009 (frozen)
    needs = Needs(labels=False, graphs=True)

    def fit(self, task: Task) -> Fit:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            prior = Prior(task, pool.map)
            results = list(pool.map(partial(self.fit_domain, task, prior), task.targets))
        fits = {target.name: fit for target, (fit, _) in zip(task.targets, results, strict=True)}
        solves = (*prior.solves, *(solve for _, own in results for solve in own))
        return Fit(fits, prior.general_model(self.recipe), solves, prior.notes)

    def fit_domain(
        self, task: Task, prior: Prior, target: Domain
    ) -> tuple[DomainFit, list[Convergence]]:
        model, self_influence = _adapt(task, prior, target, self.recipe)
        text, filtered = target.text, prior.filtered[target.name]
        scores = model.scores(text) - self_influence
        model = replace(model, slope=usual_slope(scores[filtered.is_kept]))
        held_out_accuracy, solves = None, list[Convergence]()
        if has_both_classes(target.labels):
            scores[: len(target.labels)] -= prior.memorised(target, self.recipe)
            model, scores, held_out_accuracy, solves = fine_tune(model, target, scores, task)
        in_sample = model.scores(text)
        changed = (in_sample > 0) != (text.scores(prior.first_guess) > 0)
        fit = DomainFit(
            model,
            prior.shares,
            moved=float(np.mean(changed)),
            expected_accuracy=expected_accuracy(model.slope * scores[filtered.is_review]),
            held_out_accuracy=held_out_accuracy,
            labels_used=prior.labels,
            left_out=filtered.left_out,
            self_influence=in_sample - scores,
        )
        return fit, solves


def _adapt(task: Task, prior: Prior, target: Domain, recipe: Recipe) -> tuple[LinearModel, Vector]:
    """A model from the domain's text and graph, and what each review adds to its own score."""
    seeds, filtered = task.seeds(target.name), prior.filtered[target.name]
    text, vocabulary = target.text[filtered.is_kept], task.vocabulary
    is_boilerplate = text.uses > _BOILERPLATE_SHARE * len(text) + _HALF_FAMILIAR
    is_excluded = (target.is_name | is_boilerplate) & (seeds == 0)
    if words := task.constraints.get(target.name):
        is_excluded |= words.is_neutral
    from_sources = recipe.source_text * prior.source_text(target.name)
    scale = recipe.text * _trust_in_text(text, target, vocabulary.terms, recipe) * ~is_excluded

    def model_from(evidence: TextEvidence) -> LinearModel:
        """The more reviews use a term, the less the other domains and the graph add to it."""
        unknown = _HALF_FAMILIAR / (evidence.uses + _HALF_FAMILIAR)
        from_seeds = seeds * (recipe.seeds + recipe.unseen_seeds * unknown)
        general, borrowed = from_seeds + prior.from_labels(recipe), unknown * from_sources
        own = scale * evidence.polarity
        neighbours = _graph_evidence(target.graph, general + borrowed + own)
        own += recipe.graph * unknown * np.tanh(_GRAPH_SHARPNESS * neighbours)
        plain = (general - from_seeds + borrowed + own) * ~is_excluded  # Seeds have negations.
        own += recipe.negation * unknown * vocabulary.negations(plain)
        return LinearModel(general, borrowed, own).without(is_excluded)

    # Self-training: `guide` labels the text, and moves towards the model of those labels, by less
    # the more labels the prior had. It stops when the scores converge, or when they drift towards
    # topic, which shows as a falling correlation with the prior's scores.
    guide = prior.first_guess_with(seeds) * ~is_excluded
    step = _STEP * _HALF_STEP_LABELS / (_HALF_STEP_LABELS + prior.labels)
    first = scores = text.scores(guide)
    evidence, best_agreement = TextEvidence(text, guide), 0.0
    for _ in range(_ROUNDS - 1):
        next_guide = (1 - step) * guide + step * model_from(evidence).weights
        next_scores = text.scores(next_guide)
        if _correlation(scores, next_scores) > _CONVERGED:
            break
        next_evidence = TextEvidence(text, next_guide)
        agreement = _correlation(first, text.scores(scale * next_evidence.polarity))
        if agreement < _DRIFTED * (best_agreement := max(best_agreement, agreement)):
            break
        guide, scores, evidence = next_guide, next_scores, next_evidence
    if task.tally_corpus and target.reviews > len(target.text):
        tally = partial(task.tally_corpus, target.name, vocabulary)
        evidence = TextEvidence(text, guide, tally, filtered.junk_filter)

    model, self_influence = model_from(evidence), np.zeros(len(target.text))
    self_influence[filtered.is_kept] = evidence.self_influence(scale)
    from_text = text.scores(model.from_target) - self_influence[filtered.is_kept]
    return replace(model, intercept=-anchored_threshold(text, seeds, from_text)), self_influence


def _trust_in_text(text: Documents, target: Domain, terms: Terms, recipe: Recipe) -> Vector:
    """(terms,): higher for negated terms and the graph's adjectives, lower for common terms."""
    graph, uses = target.graph, text.uses
    ends, counts = np.r_[graph.first, graph.second], np.tile(graph.counts, 2)
    edges = np.bincount(ends, counts, len(uses)) * len(text) / max(target.reviews, 1)
    describes = edges / (edges + 0.1 * uses + 1)
    everyday = uses / (uses + _EVERYDAY_SHARE * len(text) + 1)
    more = 1 + recipe.negated_text * (terms.kinds == Kind.negated) + recipe.graph_nodes * describes
    return more * (1 - recipe.everyday_words * everyday)


def _graph_evidence(graph: Graph, polarity: Vector) -> Vector:
    """Each term's signed, count-weighted mean of its neighbours' polarity.

    Most edges lead to words of praise, so the mean is taken relative to that of all edges.
    """
    here, there = np.r_[graph.first, graph.second], np.r_[graph.second, graph.first]
    signed, seen = np.tile(graph.coherent - graph.opposite, 2), np.tile(graph.counts, 2)
    typical = signed @ polarity[there] / max(np.abs(signed).sum(), 1)
    pull = np.bincount(here, signed * (polarity[there] - typical), len(polarity))
    return pull / (np.bincount(here, seen, len(polarity)) + _PSEUDO_EDGES)


def _correlation(a: Vector, b: Vector) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if len(a) and a.std() and b.std() else 1.0
