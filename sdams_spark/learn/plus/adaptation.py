"""One domain's weights, from its own text and graph and what the teachers know."""

from dataclasses import replace

import numpy as np

from sdams_spark.learn.domain import Domain
from sdams_spark.learn.method import Task
from sdams_spark.learn.plus.evidence import TextEvidence, graph_evidence
from sdams_spark.learn.plus.recipe import Recipe
from sdams_spark.learn.plus.teachers import Teachers
from sdams_spark.learn.plus.threshold import anchored_threshold
from sdams_spark.learn.votes import Tally, Voter
from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.text.terms.term import Kind

_HALF_FAMILIAR = 30
"""A term in this many reviews keeps half of what it borrows."""
_EVERYDAY_SHARE, _BOILERPLATE_SHARE = 0.03, 0.9
_GRAPH_SHARPNESS = 0.7
_STEP, _HALF_STEP_LABELS = 0.5, 300
_SETTLED, _DRIFTED = 0.997, 0.97


class Adaptation:
    def __init__(self, task: Task, teachers: Teachers, target: Domain, recipe: Recipe) -> None:
        self._task, self._teachers, self._target, self._recipe = task, teachers, target, recipe
        words = task.constraints.get(target.name)
        self._seeds, self._sifted = task.seeds(target.name), teachers.sifted[target.name]
        self._text = text = target.text[self._sifted.teaches]
        is_boilerplate = text.uses > _BOILERPLATE_SHARE * len(text) + _HALF_FAMILIAR
        self._is_silent = (target.is_name | is_boilerplate) & (self._seeds == 0)
        if words:
            self._is_silent |= words.is_neutral
        self._from_sources = recipe.source_text * teachers.source_text(target.name)
        self._scale = recipe.text * self._trust_in_text() * ~self._is_silent

    def run(self) -> tuple[LinearModel, Vector]:
        """The model, and what each of the domain's reviews adds to its own score."""
        target, text, teaches = self._target, self._text, self._sifted.teaches
        voters, evidence = self._settle()
        if self._task.tally_corpus and target.reviews > len(target.text):
            evidence = TextEvidence(text, voters, self._tally_corpus)
        model = self._model(evidence)
        own_votes = np.zeros(len(teaches))
        own_votes[teaches] = evidence.self_influence(self._scale)
        from_text = text.scores(model.from_target) - own_votes[teaches]
        intercept = -anchored_threshold(text, self._seeds, from_text)
        return replace(model, intercept=intercept), own_votes

    def _tally_corpus(self, voter: Voter) -> Tally:
        task, sifting = self._task, replace(voter, sieve=self._sifted.sieve)
        assert task.tally_corpus
        return task.tally_corpus(self._target.name, task.vocabulary, sifting)

    def _settle(self) -> tuple[Vector, TextEvidence]:
        """Rounds in which the model relabels the text, until it settles or starts to drift.

        Drift towards topic shows as falling agreement with the first guess. The more labels are
        behind that guess, the less a round can add to it, and the shorter is its step.
        """
        text, teachers = self._text, self._teachers
        voters = teachers.first_guess_with(self._seeds) * ~self._is_silent
        step = _STEP * _HALF_STEP_LABELS / (_HALF_STEP_LABELS + teachers.labels)
        first = scores = text.scores(voters)
        evidence, best_agreement = TextEvidence(text, voters), 0.0
        for _ in range(self._recipe.rounds - 1):
            next_voters = (1 - step) * voters + step * self._model(evidence).weights
            next_scores = text.scores(next_voters)
            if _correlation(scores, next_scores) > _SETTLED:
                break
            next_evidence = TextEvidence(text, next_voters)
            agreement = _correlation(first, text.scores(self._scale * next_evidence.polarity))
            if agreement < _DRIFTED * (best_agreement := max(best_agreement, agreement)):
                break
            voters, scores, evidence = next_voters, next_scores, next_evidence
        return voters, evidence

    def _model(self, evidence: TextEvidence) -> LinearModel:
        """What is borrowed fades, term by term, as the domain's own text comes to know it."""
        recipe, teachers = self._recipe, self._teachers
        unknown = _HALF_FAMILIAR / (evidence.uses + _HALF_FAMILIAR)
        seeds = self._seeds * (recipe.seeds + recipe.unseen_seeds * unknown)
        general, borrowed = seeds + teachers.taught(recipe), unknown * self._from_sources
        own = self._scale * evidence.polarity
        neighbours = graph_evidence(self._target.graph, general + borrowed + own)
        own += recipe.graph * unknown * np.tanh(_GRAPH_SHARPNESS * neighbours)
        # The seeds have their negations already.
        plain = (general - seeds + borrowed + own) * ~self._is_silent
        own += recipe.negation * unknown * self._task.vocabulary.negations(plain)
        return LinearModel(general, borrowed, own).without(self._is_silent)

    def _trust_in_text(self) -> Vector:
        recipe, text, graph = self._recipe, self._text, self._target.graph
        uses, is_negated = text.uses, self._task.vocabulary.terms.kinds == Kind.negated
        ends, counts = np.r_[graph.first, graph.second], np.tile(graph.counts, 2)
        edges = np.bincount(ends, counts, len(uses)) * len(text) / max(self._target.reviews, 1)
        describes = edges / (edges + 0.1 * uses + 1)
        everyday = uses / (uses + _EVERYDAY_SHARE * len(text) + 1)
        more = 1 + recipe.negated_text * is_negated + recipe.graph_nodes * describes
        return more * (1 - recipe.everyday_words * everyday)


def _correlation(a: Vector, b: Vector) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if len(a) and a.std() and b.std() else 1.0
