"""A domain's findings as the four tables. An empty group, period or theme means all of them."""

from operator import itemgetter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sdams_spark.insights.findings import Findings
from sdams_spark.reviews.groups import EVERYONE
from sdams_spark.stats.counts import COMPLAINT, MENTION, PRAISE, SIDES, Counts, sum_by
from sdams_spark.stats.shares import positive_share

_DIGITS = 4
_STANDS_OUT = {PRAISE: "more praise", COMPLAINT: "more complaints"}
_ACCURACY = {"estimate": "estimate", "low": "estimate_low", "high": "estimate_high"}
_ACCURACY |= {"precision": "precision", "recall": "recall"}


def summary(findings: Findings) -> pd.DataFrame:
    rows, sums = _with_totals(findings.counts, findings.tallies.to_numpy())
    own = dict(zip(findings.tallies, sums.T, strict=True))
    rated, distinct = (own["rated_positive"], own["rated"]), own["distinct"] / own["reviews"]
    share = positive_share(own["positive"], own["judged"], findings.model_error, *rated, distinct)
    figures = {"positive_share": share.value, "low": share.low, "high": share.high}
    return rows.assign(reviews=own["reviews"].astype(int), **figures).round(_DIGITS)


def aspects(findings: Findings) -> pd.DataFrame:
    names = findings.shown_names
    themes = findings.themes[np.argsort(names[findings.themes])]
    rows, said = _with_totals(findings.counts, findings.said[:, themes])
    row, theme = np.nonzero(said[:, :, MENTION])
    numbers = dict(zip((*SIDES, "reviews"), said[row, theme].T.astype(int), strict=True))
    return rows.iloc[row].assign(topic=names[themes][theme], **numbers)


def themes(findings: Findings) -> pd.DataFrame:
    """In each group, the highest impact first. Coded rows measure only all groups together."""
    counts, names = findings.counts, findings.shown_names
    parents = [theme.parent for theme in findings.described]
    parents = [each and findings.shown_as(each, findings.has_quotes) for each in parents]
    measured = [each._asdict() if each else {} for each in findings.accuracies]
    accuracy = pd.DataFrame(measured, columns=list(_ACCURACY), dtype=float)
    accuracy.columns = list(_ACCURACY.values())
    groups = sorted(enumerate(counts.groups), key=itemgetter(1)) if counts.is_grouped else []
    parts = []
    for number, group in [(None, EVERYONE), *groups]:
        cells = counts.cells(number)
        sums = findings.tallies.iloc[cells].sum()
        said = findings.said[cells, : len(parents)].sum(axis=0)
        impact = findings.costs.impact(said[:, COMPLAINT], sums["reviews"], findings.room(sums))
        stands_out = np.full(len(said), "", object)
        for theme, side in () if number is None else findings.standings[number].reasons:
            stands_out[theme] = _STANDS_OUT[side]
        table = pd.DataFrame(
            {
                "group": group,
                "theme": names[: len(said)],
                "reviews": said[:, MENTION],
                "praised": said[:, PRAISE],
                "criticised": said[:, COMPLAINT],
                **dict(zip(("impact", "impact_low", "impact_high"), impact, strict=True)),
                "stands_out": stands_out,
                "parent": parents,
            }
        )
        own = findings.themes[(said[findings.themes, MENTION] > 0) | (number is None)]
        own = own[np.lexsort((-said[own, COMPLAINT], -np.nan_to_num(impact[0, own])))]
        parts.append((table.join(accuracy) if number is None else table).iloc[own])
    return pd.concat(parts).round(_DIGITS)


def changes(findings: Findings) -> pd.DataFrame:
    """The largest first. With no theme, the figures are positive shares, and `side` is positive."""
    counts = findings.counts
    rows = [
        (
            EVERYONE if change.group is None else counts.groups[change.group],
            "" if change.theme is None else findings.shown_names[change.theme],
            SIDES[change.side],
            str(counts.periods[change.start]),
            str(counts.periods[change.after[-1]]) if change.shape == "spike" else "",
            change.was,
            change.now,
            change.shape,
            change.is_mix,
        )
        for change in findings.changes
    ]
    types: dict[str, type] = dict.fromkeys(("group", "theme", "side", "start", "end"), str)
    types |= {"before": float, "after": float, "shape": str, "mix": bool}
    return pd.DataFrame(rows, columns=list(types)).astype(types).round(_DIGITS)


def _with_totals(counts: Counts, values: NDArray) -> tuple[pd.DataFrame, NDArray]:
    """Each group and period, with the sums of the values by both, by each alone and by neither."""
    groups = np.array(counts.groups, object)[counts.group]
    periods = np.array([*map(str, counts.periods), ""], object)[counts.period]
    cells = pd.DataFrame({"group": groups, "period": periods})
    dated = cells.iloc[counts.dated]
    parts = [cells.assign(group=EVERYONE, period=""), dated.assign(group=EVERYONE)]
    parts += [cells.assign(period=""), dated] if counts.is_grouped else []
    rows = (every := pd.concat(parts)).groupby(["group", "period"])
    keys = rows.size().index.to_frame(index=False)
    return keys, sum_by(rows.ngroup().to_numpy(), values[every.index], len(keys))
