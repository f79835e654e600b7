"""SDAMS-plus: seed words and any labels make a first guess, and a domain's own text refines it."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sdams_spark.learn.calibration import outlook, usual_slope
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.fit import Convergence, DomainFit, Fit
from sdams_spark.learn.method import Needs, Task
from sdams_spark.learn.metrics import has_both_classes
from sdams_spark.learn.plus.adaptation import Adaptation
from sdams_spark.learn.plus.own_labels import correct
from sdams_spark.learn.plus.recipe import Recipe
from sdams_spark.learn.plus.teachers import Teachers


@dataclass(frozen=True)
class SdamsPlus:
    recipe: Recipe = Recipe()  # noqa: RUF009 (frozen)
    needs = Needs(labels=False, graphs=True)

    def fit(self, task: Task) -> Fit:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            teachers = Teachers(task, pool.map)
            results = list(pool.map(partial(self.fit_domain, task, teachers), task.targets))
        fits = {target.name: fit for target, (fit, _) in zip(task.targets, results, strict=True)}
        solves = (*teachers.solves, *(solve for _, own in results for solve in own))
        return Fit(fits, teachers.general_model(self.recipe), solves, teachers.notes)

    def fit_domain(
        self, task: Task, teachers: Teachers, target: Domain
    ) -> tuple[DomainFit, list[Convergence]]:
        model, own_votes = Adaptation(task, teachers, target, self.recipe).run()
        text, sifted = target.text, teachers.sifted[target.name]
        scores = model.scores(text) - own_votes
        model = replace(model, slope=usual_slope(scores[sifted.teaches]))
        held_out_accuracy, solves = None, list[Convergence]()
        if has_both_classes(target.labels):
            scores[: len(target.labels)] -= teachers.memorised(target, self.recipe)
            model, scores, held_out_accuracy, solves = correct(model, target, scores, task)
        changed = (model.scores(text) > 0) != (text.scores(teachers.first_guess) > 0)
        fit = DomainFit(
            model,
            teachers.shares,
            moved=float(np.mean(changed)),
            expected_accuracy=outlook(model.slope * scores[sifted.is_review]).accuracy_range,
            held_out_accuracy=held_out_accuracy,
            labels_used=teachers.labels,
            left_out=sifted.left_out,
            own_votes=model.scores(text) - scores,
        )
        return fit, solves
