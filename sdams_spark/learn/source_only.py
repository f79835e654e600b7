"""The baseline: one model from the pooled labels, for every domain."""

from collections.abc import Sequence
from dataclasses import replace

from sdams_spark.learn.domain import Domain
from sdams_spark.learn.model import DomainFit, Fit
from sdams_spark.learn.sources import find_sources
from sdams_spark.learn.supervised import fit_pooled, held_out_slope
from sdams_spark.settings.methods import SdamsSettings


def fit(
    domains: Sequence[Domain], targets: Sequence[str], settings: SdamsSettings, seed: int
) -> Fit:
    sources, notes = find_sources(domains)
    model, convergence = fit_pooled(sources, settings)
    model = replace(model, slope=held_out_slope(sources, settings, seed))
    return Fit(dict.fromkeys(targets, DomainFit(model)), model, (convergence,), notes)
