"""The baseline: one model from the pooled labels, for every domain."""

from dataclasses import replace

from sdams_spark.learn.fit import DomainFit, Fit
from sdams_spark.learn.method import Needs, Task
from sdams_spark.learn.supervised.sources import find_sources
from sdams_spark.learn.supervised.weights import fit_pooled, held_out_slope


class SourceOnly:
    needs = Needs()

    def fit(self, task: Task) -> Fit:
        (sources, notes), settings = find_sources(task.domains), task.settings
        model, convergence = fit_pooled(sources, settings.sdams)
        model = replace(model, slope=held_out_slope(sources, settings.sdams, settings.seed))
        return Fit(dict.fromkeys(task.target_names, DomainFit(model)), model, (convergence,), notes)
