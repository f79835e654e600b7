"""SDAMS-plus: seed words and any labels make a first guess, and a domain's own text refines it."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sdams_spark.learn.calibration import expected_accuracy, usual_slope
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.fit import Convergence, DomainFit, Fit
from sdams_spark.learn.method import Needs, Task
from sdams_spark.learn.metrics import has_both_classes
from sdams_spark.learn.plus.adaptation import Adaptation
from sdams_spark.learn.plus.fine_tuning import fine_tune
from sdams_spark.learn.plus.prior import Prior, Recipe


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
        model, self_influence = Adaptation(task, prior, target, self.recipe).run()
        text, filtered = target.text, prior.filtered[target.name]
        scores = model.scores(text) - self_influence
        model = replace(model, slope=usual_slope(scores[filtered.is_kept]))
        held_out_accuracy, solves = None, list[Convergence]()
        if has_both_classes(target.labels):
            scores[: len(target.labels)] -= prior.memorised(target, self.recipe)
            model, scores, held_out_accuracy, solves = fine_tune(model, target, scores, task)
        changed = (model.scores(text) > 0) != (text.scores(prior.first_guess) > 0)
        fit = DomainFit(
            model,
            prior.shares,
            moved=float(np.mean(changed)),
            expected_accuracy=expected_accuracy(model.slope * scores[filtered.is_review]),
            held_out_accuracy=held_out_accuracy,
            labels_used=prior.labels,
            left_out=filtered.left_out,
            self_influence=model.scores(text) - scores,
        )
        return fit, solves
