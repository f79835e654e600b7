"""From one domain's reviews to a period's alerts. No Spark."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.alerts.alert import Alert
from sdams_spark.alerts.copies import without_copies, without_templates
from sdams_spark.alerts.incidents import Incident
from sdams_spark.alerts.news import Extent, new_incidents
from sdams_spark.alerts.rises import Rise, find_rises
from sdams_spark.alerts.schedule import Schedule
from sdams_spark.alerts.window import Signs, Window
from sdams_spark.alerts.wording import Wording, sentence
from sdams_spark.reviews.groups import EVERYONE, UNNAMED
from sdams_spark.reviews.periods import next_period, period_name
from sdams_spark.serving.run_models import RunModels

_SUBJECTS, _RELATED, _PLACES, _READ_FOR_EACH_RISE = 3, 4, 3, 20


@dataclass(frozen=True)
class Judge:
    models: RunModels
    domain: str
    schedule: Schedule
    reviews: pa.Table
    """day, group, text, the `SIGNS`, `copies`, and `draw` from 0 to 1, by which rows are sampled.

    Only the judged periods need their `text`.
    """

    def alerts(self, period: date) -> list[Alert]:
        """The least likely by chance first. Nothing later than the period is looked at."""
        window, signs = self._window(period), self._signs
        if not window.can_be_judged:
            return []
        window = without_copies(window)
        rises = self._rises(window)
        if suspects := set().union(*(each.reviews for each in rises if each.kind == "phrase")):
            phrases = signs.held[window.rows][:, signs.first_phrase :]
            checked = without_templates(window, phrases, np.array(sorted(suspects)))
            if (checked.weights != window.weights).any():
                window, rises = checked, self._rises(checked)
        return [self._alert(*each, window, period) for each in new_incidents(rises, window, signs)]

    def _rises(self, window: Window) -> list[Rise]:
        return find_rises(window, self._signs, self._named, self.schedule.settings.false_alarms)

    def _window(self, period: date) -> Window:
        periods, sampled = self.schedule.window(period), self.schedule.sampled(period)
        bounds = np.array(
            [*periods[::-1], next_period(period, self.schedule.settings.period)], "M8[D]"
        )
        days, copies, draws = (self.reviews[name].to_numpy() for name in ("day", "copies", "draw"))
        ages = len(periods) - np.searchsorted(bounds, days, "right")
        shares = np.array([*(sampled.get(each, 0) for each in periods), 0])[ages]  # 0 on each side.
        whole = Window(
            rows=np.arange(len(days)),
            ages=ages,
            weekdays=days.astype(int) % 7,
            groups=self._groups.indices.to_numpy(),
            keys=self.reviews["key"].to_numpy(),
            weights=np.ceil(copies * shares - draws),
            lengths=np.maximum(pc.list_value_length(self.reviews["phrases"]).to_numpy(), 1),
        )
        return whole[whole.weights > 0]

    def _alert(self, incident: Incident, extent: Extent, window: Window, period: date) -> Alert:
        wording = self._wording(incident.worth_naming, extent, window)
        named, scale = (
            wording.names(incident.worth_naming),
            1 / self.schedule.sampled(period)[period],
        )
        subjects = [name for name in named if named[name].column in incident.columns][:_SUBJECTS]
        places = [(self._named[at], count) for at, count in extent.places if at in self._named]
        alert = Alert(
            domain=self.domain,
            group=None if extent.group is None else self._named[extent.group],
            period=period,
            kind=incident.lead.kind,
            subject=", ".join(subjects) or "positive share",
            reviews=round(scale * extent.count),
            expected=round(float(scale * extent.expected), 1),
            quotes=wording.quotes([named[name] for name in subjects] or [incident.lead]),
            related=[name for name in named if name not in subjects][:_RELATED],
            where={name: round(scale * count) for name, count in places[:_PLACES]},
            sentence="",
        )
        is_named = set(extent.reviews) <= set().union(*(named[name].reviews for name in subjects))
        when = period_name(period, self.schedule.settings.period)
        return replace(
            alert, sentence=sentence(alert, when, subjects, is_named, extent.count / extent.among)
        )

    def _wording(self, rises: Sequence[Rise], extent: Extent, window: Window) -> Wording:
        """Over a few of the incident's reviews for each rise: in no set order, but copies last."""
        shuffled, is_copy = window.keys[extent.reviews] % 1009, window.weights[extent.reviews] < 1
        own = extent.reviews[np.lexsort((shuffled, is_copy))]
        chosen = [own[np.isin(own, list(each.reviews))][:_READ_FOR_EACH_RISE] for each in rises]
        rows = window.rows[list(dict.fromkeys(np.concatenate(chosen)))]
        texts = self.reviews["text"].take(rows).combine_chunks()
        return Wording(self.models, self.domain, texts, self._signs)

    @cached_property
    def _signs(self) -> Signs:
        return Signs.of(self.reviews)

    @cached_property
    def _groups(self) -> pa.DictionaryArray:
        return self.reviews["group"].combine_chunks().dictionary_encode()

    @cached_property
    def _named(self) -> dict[int, str]:
        names = self._groups.dictionary.to_pylist()
        return {at: name for at, name in enumerate(names) if name not in (EVERYONE, *UNNAMED)}
