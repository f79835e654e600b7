"""From one domain's reviews to a period's alerts. No Spark.

No state is kept. To know what has been told, the periods before are judged again as then.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.alerts.alert import Alert
from sdams_spark.alerts.extent import Extent, extent_of
from sdams_spark.alerts.features import Features
from sdams_spark.alerts.incidents import Incident, find_incidents
from sdams_spark.alerts.rises import Rise, find_rises
from sdams_spark.alerts.schedule import Schedule
from sdams_spark.alerts.window import Window
from sdams_spark.alerts.wording import Passages, distinct_names, for_naming, sentence
from sdams_spark.privacy.masking import mask
from sdams_spark.reviews.groups import EVERYONE, UNNAMED
from sdams_spark.reviews.periods import next_period, period_name
from sdams_spark.serving.run_models import RunModels
from sdams_spark.text.copies import originals

_SUBJECTS, _RELATED, _PLACES, _READ_TO_NAME, _READ_TO_QUOTE = 3, 4, 3, 10, 20
_MUCH_WORSE, _HANDFUL = 2, 12
_QUIET_PERIODS = 3
"""An incident that has not stood out for so many periods is over."""


class _Found(NamedTuple):
    """An incident that stands out in a period, whether or not it is new."""

    period: date
    window: Window
    incident: Incident
    extent: Extent

    @property
    def size(self) -> float:
        return self.extent.excess / self.window.weights[self.window.is_judged].sum()

    def continues(self, earlier: "_Found") -> bool:
        groups = {self.extent.group, earlier.extent.group} - {None}
        return len(groups) < 2 and self.incident.is_like(earlier.incident)


@dataclass(frozen=True)
class Judge:
    models: RunModels
    domain: str
    schedule: Schedule
    reviews: pa.Table
    """day, group, the `FEATURES`, and `copies` and `draw`, by which rows are sampled.

    Only the periods that are judged or remembered need their `text`.
    """
    show_personal_data: bool = False
    _found_in: dict[date, list[_Found]] = field(default_factory=dict)

    def alerts(self, period: date) -> list[Alert]:
        """The least likely by chance first. Nothing later than the period is looked at.

        Incidents are rare, so a handful of reviews in other new words, in the same period and
        place, are taken for the same one.
        """
        told: list[_Found] = []
        for found in self._found(period):
            if self._last_told(found, self.schedule.remembered(period)) is not found:
                continue
            hosts = (
                at
                for at, each in enumerate(told)
                if each.extent.group == found.extent.group and each.incident.lead.kind != "share"
            )
            is_slight = found.incident.lead.kind == "phrase" and found.extent.excess < _HANDFUL
            if is_slight and (at := next(hosts, None)) is not None:
                told[at] = self._measured(period, found.window, told[at].incident | found.incident)
            else:
                told.append(found)
        return list(map(self._alert, told))

    def ongoing(self, period: date) -> list[str]:
        """A sentence for each incident that still stands out, but has been told."""
        told = (
            (e, self._last_told(e, self.schedule.remembered(period))) for e in self._found(period)
        )
        return [
            f"Still high, after the alert for {self._when(last.period)}: {alert.subject}, "
            f"in {alert.reviews:,} reviews."
            for found, last in told
            if last is not found and (alert := self._alert(found))
        ]

    def _last_told(self, found: _Found, earlier: list[date]) -> _Found:
        """The incident as its latest alert had it. That is itself, if it is new or much worse."""
        for age, period in enumerate(earlier[:_QUIET_PERIODS], 1):
            if alike := [each for each in self._found(period) if found.continues(each)]:
                told = self._last_told(max(alike, key=lambda each: each.size), earlier[age:])
                return found if found.size >= _MUCH_WORSE * told.size else told
        return found

    def _found(self, period: date) -> list[_Found]:
        if period not in self._found_in:
            self._found_in[period] = self._find(period) if self.schedule.can_judge(period) else []
        return self._found_in[period]

    def _find(self, period: date) -> list[_Found]:
        window = self._window(period)
        if not window.can_be_judged or not self._rises(window):
            return []
        is_compared = window.is_judged & self.reviews["can_be_copy"].to_numpy()[window.rows]
        phrases = self._features.matrix[window.rows[is_compared]][:, self._features.first_phrase :]
        sources, _ = originals(phrases, np.zeros(phrases.shape[0]))
        window = window.without_near_copies(is_compared, sources[sources])
        if not (rises := self._rises(window)):
            return []
        texts = for_naming(self._texts(rises, window, _READ_TO_NAME), self._language)
        named = Passages(self.models, self.domain, texts, self._features).named(
            rises, _READ_TO_NAME
        )
        incidents = find_incidents(named, int(window.is_judged.sum()))
        return [self._measured(period, window, each) for each in incidents]

    def _rises(self, window: Window) -> list[Rise]:
        """None, unless one is significant."""
        rises = find_rises(window, self._features, self._named, self.schedule.settings.false_alarms)
        return rises if any(each.is_significant for each in rises) else []

    def _measured(self, period: date, window: Window, incident: Incident) -> _Found:
        return _Found(period, window, incident, extent_of(incident, window, self._features))

    def _window(self, period: date) -> Window:
        periods, sampled = self.schedule.window(period), self.schedule.sampled(period)
        end = next_period(period, self.schedule.settings.period)
        days, copies, draws = (self.reviews[name].to_numpy() for name in ("day", "copies", "draw"))
        ages = len(periods) - np.searchsorted(
            np.array([*periods[::-1], end], "M8[D]"), days, "right"
        )
        shares = np.array([*(sampled.get(each, 0) for each in periods), 0])[ages]  # 0 on each side.
        is_long = self.reviews["can_be_copy"].to_numpy()
        # A long text is drawn with all its copies. Of a short one's rows, their share is taken.
        reviews = np.where(is_long, copies * (draws < shares), np.ceil(copies * shares - draws))
        whole = Window(
            rows=np.arange(len(days)),
            ages=ages,
            weekdays=days.astype(int) % 7,
            groups=self._groups.indices.to_numpy(),
            wordings=self.reviews["wording"].to_numpy(),
            lengths=np.maximum(pc.list_value_length(self.reviews["phrases"]).to_numpy(), 1),
            reviews=reviews,
            weights=reviews,
        )
        return whole[reviews > 0].without_copies(is_long[reviews > 0])

    def _alert(self, found: _Found) -> Alert:
        period, window, incident, extent = found
        named, scale = (
            distinct_names(incident.worth_naming),
            1 / self.schedule.sampled(period)[period],
        )
        subjects = [each for each in named if each.column in incident.columns][:_SUBJECTS]
        own = frozenset(extent.rows.tolist())
        quoted = [replace(e, reviews=e.reviews & own) for e in subjects or [incident.lead]]
        texts = self._texts(quoted, window, _READ_TO_QUOTE)
        texts = texts if self.show_personal_data else mask(texts, self._language)
        places = [(self._named[at], count) for at, count in extent.places if at in self._named]
        alert = Alert(
            domain=self.domain,
            group=None if extent.group is None else self._named[extent.group],
            period=period,
            kind=incident.lead.kind,
            subject=", ".join(each.name for each in subjects) or "positive share",
            reviews=round(scale * extent.reviews),
            expected=round(float(scale * extent.expected), 1),
            quotes=Passages(self.models, self.domain, texts, self._features).quotes(quoted),
            related=[each.name for each in named if each not in subjects][:_RELATED],
            where={name: round(scale * count) for name, count in places[:_PLACES]},
            sentence="",
        )
        are_all = own <= set().union(*(each.reviews for each in subjects))
        names, share = [each.name for each in subjects], extent.reviews / extent.among
        return replace(alert, sentence=sentence(alert, self._when(period), names, are_all, share))

    def _texts(self, rises: Sequence[Rise], window: Window, most: int) -> pa.Array:
        """Some of each rise's reviews: in no set order, but copies last."""
        chosen = []
        for rise in rises:
            own = np.array(list(rise.reviews), np.intp)
            chosen += list(own[np.lexsort((window.wordings[own], window.weights[own] < 1))][:most])
        rows = window.rows[list(dict.fromkeys(chosen))]
        return self.reviews["text"].take(rows).combine_chunks()

    def _when(self, period: date) -> str:
        return period_name(period, self.schedule.settings.period)

    @cached_property
    def _language(self) -> str:
        return self.models.lexicon(self.domain).spec.language

    @cached_property
    def _features(self) -> Features:
        return Features.of(self.reviews)

    @cached_property
    def _groups(self) -> pa.DictionaryArray:
        return self.reviews["group"].combine_chunks().dictionary_encode()

    @cached_property
    def _named(self) -> dict[int, str]:
        names = self._groups.dictionary.to_pylist()
        return {at: name for at, name in enumerate(names) if name not in (EVERYONE, *UNNAMED)}
