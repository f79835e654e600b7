"""A domain's findings as the four tables. An empty group, period or theme means all of them."""

from operator import itemgetter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sdams_spark.insights.findings import Findings
from sdams_spark.reviews.groups import EVERYONE
from sdams_spark.stats.counts import COMPLAINT, PRAISE, SIDES, UNDATED, Counts, sum_by

_DIGITS = 4


def summary(findings: Findings) -> pd.DataFrame:
    rows, sums = _with_totals(findings.counts, findings.counts.share_terms)
    share = findings.counts.share(sums)
    figures = {"positive_share": share.value, "low": share.low, "high": share.high}
    return rows.assign(reviews=sums[:, 0].astype(int), **figures).round(_DIGITS)


def aspects(findings: Findings) -> pd.DataFrame:
    names = np.array(findings.counts.themes, object)
    themes = findings.themes[np.argsort(names[findings.themes])]
    rows, said = _with_totals(findings.counts, findings.counts.rows.said[:, themes])
    row, theme = np.nonzero(said.any(axis=2))
    sides = dict(zip(SIDES, said[row, theme].T.astype(int), strict=True))
    return rows.iloc[row].assign(topic=names[themes][theme], **sides)


def themes(findings: Findings) -> pd.DataFrame:
    """In the page's order."""
    counts, parts = findings.counts, []
    by_group = [counts.by_group(counts.rows.reviews), counts.by_group(counts.rows.said)]
    by_group.append(findings.gathered.mentioned)
    groups = sorted(enumerate(counts.groups), key=itemgetter(1)) if counts.is_grouped else []
    for number, group in [(None, EVERYONE), *groups]:
        reviews, said, mentioned = (
            x.sum(axis=0) if number is None else x[number] for x in by_group
        )
        impact = findings.costs.impact(said[:, COMPLAINT], reviews)
        columns = {"group": group, "theme": np.array(counts.themes, object), "reviews": mentioned}
        columns |= {"praised": said[:, PRAISE], "criticised": said[:, COMPLAINT]}
        columns |= dict(zip(("impact", "impact_low", "impact_high"), impact, strict=True))
        own = findings.themes[(mentioned[findings.themes] > 0) | (group == EVERYONE)]
        own = own[np.lexsort((-said[own, COMPLAINT], -np.nan_to_num(impact[0, own])))]
        parts.append(pd.DataFrame(columns).iloc[own])
    return pd.concat(parts).round(_DIGITS)


def changes(findings: Findings) -> pd.DataFrame:
    """The latest first. With no theme, the figures are positive shares, and `side` is positive."""
    counts, rows = findings.counts, []
    for change in findings.changes:
        shift, move = change.shift, findings.move(change)
        rows.append(
            (
                EVERYONE if change.group is None else counts.groups[change.group],
                "" if change.theme is None else counts.themes[change.theme],
                SIDES[change.side],
                counts.periods[shift.start].isoformat(),
                counts.periods[shift.during[-1]].isoformat() if shift.after else "",
                round(move.before, _DIGITS),
                round(move.after, _DIGITS),
            )
        )
    types = dict.fromkeys(("group", "theme", "side", "start", "end"), str) | {
        "before": float,
        "after": float,
    }
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _with_totals(counts: Counts, values: NDArray) -> tuple[pd.DataFrame, NDArray]:
    """Each group and period, with the sums of the values by both, by each alone and by neither."""
    cells = pd.DataFrame(
        {
            "group": np.array(counts.groups, object)[counts.group],
            "period": np.array([*map(str, counts.periods), ""], object)[counts.period],
        }
    )
    dated = cells[counts.period != UNDATED]
    parts = [cells.assign(group=EVERYONE, period=""), dated.assign(group=EVERYONE)]
    parts += [cells.assign(period=""), dated] if counts.is_grouped else []
    rows = (every := pd.concat(parts)).groupby(["group", "period"])
    keys = rows.size().index.to_frame(index=False)
    return keys, sum_by(rows.ngroup().to_numpy(), values[every.index], len(keys))
