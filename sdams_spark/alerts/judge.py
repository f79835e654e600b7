"""From one domain's reviews to a period's alerts. No Spark.

No state is kept. To know which alerts were sent, the periods before are judged again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.alerts.alert import Alert
from sdams_spark.alerts.features import Features
from sdams_spark.alerts.forecast import Window
from sdams_spark.alerts.incidents import Extent, Rise, extent_of, find_incidents, find_rises
from sdams_spark.alerts.schedule import Schedule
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


class Judge:
    """`reviews` has day, group, the `FEATURES`, and `copies` and `draw`, by which rows are sampled.

    Only the periods that are judged or remembered need their `text`.
    """

    def __init__(
        self, models: RunModels, domain: str, schedule: Schedule, reviews: pa.Table, masks: bool
    ) -> None:
        self.domain, self.schedule, self._reviews, self._masks = domain, schedule, reviews, masks
        self._features, self._language = Features.of(reviews), models.lexicon(domain).spec.language
        self._passages = partial(Passages, models, domain, self._features)
        groups = reviews["group"].combine_chunks().dictionary_encode()
        self._groups, names = groups.indices.to_numpy(), groups.dictionary.to_pylist()
        self._named = {at: n for at, n in enumerate(names) if n not in (EVERYONE, *UNNAMED)}
        self._found_in: dict[date, list[Extent]] = {}

    def alerts(self, period: date) -> list[Alert]:
        """The least likely by chance first. Nothing later than the period is looked at.

        Incidents are rare, so a handful of reviews in other new words, in the same period and
        place, are taken for the same one.
        """
        told: list[Extent] = []
        for found in self._found(period):
            if self._last_told(found, period)[0] != period:
                continue
            is_slight = found.incident.lead.kind == "phrase" and found.excess < _HANDFUL
            for at, host in enumerate(told if is_slight else ()):
                if host.group == found.group and host.incident.lead.kind != "share":
                    joined = host.incident | found.incident
                    told[at] = extent_of(joined, found.window, self._features)
                    break
            else:
                told.append(found)
        return [self._alert(each, period) for each in told]

    def ongoing(self, period: date) -> Iterator[str]:
        """A sentence for each incident that still stands out, but has been told."""
        for found in self._found(period):
            if (last := self._last_told(found, period)[0]) != period:
                alert = self._alert(found, period)
                yield (
                    f"Still high, after the alert for {self._when(last)}: {alert.subject}, "
                    f"in {alert.reviews:,} reviews."
                )

    def _last_told(self, found: Extent, judged: date, age: int = 0) -> tuple[date, float]:
        """The period and size of the latest alert for what was found `age` periods before `judged`.

        They are the incident's own if it is new, or much worse.
        """
        period, *earlier = [judged, *self.schedule.remembered(judged)][age:]
        for gap, before in enumerate(earlier[:_QUIET_PERIODS], 1):
            if alike := list(filter(found.continues, self._found(before))):
                when, size = self._last_told(max(alike, key=lambda e: e.size), judged, age + gap)
                return (period, found.size) if found.size >= _MUCH_WORSE * size else (when, size)
        return period, found.size

    def _found(self, period: date) -> list[Extent]:
        """The incidents that stand out in a period, whether or not they are new."""
        if period not in self._found_in:
            self._found_in[period] = self._find(period) if self.schedule.can_judge(period) else []
        return self._found_in[period]

    def _find(self, period: date) -> list[Extent]:
        window = self._window(period)
        if not window.can_be_judged or not self._rises(window):
            return []
        is_compared = window.is_judged & self._reviews["can_be_copy"].to_numpy()[window.rows]
        phrases = self._features.matrix[window.rows[is_compared]][:, self._features.first_phrase :]
        sources, _ = originals(phrases, np.zeros(phrases.shape[0]))
        window = window.without_near_copies(is_compared, sources[sources])
        if not (rises := self._rises(window)):
            return []
        texts = for_naming(self._texts(rises, window, _READ_TO_NAME), self._language)
        named = self._passages(texts).named(rises, _READ_TO_NAME)
        incidents = find_incidents(named, int(window.is_judged.sum()))
        return [extent_of(each, window, self._features) for each in incidents]

    def _rises(self, window: Window) -> list[Rise]:
        """The window's rises, or an empty list if none of them is significant."""
        rises = find_rises(window, self._features, self._named, self.schedule.settings.false_alarms)
        return rises if any(each.is_significant for each in rises) else []

    def _window(self, period: date) -> Window:
        periods, sampled = self.schedule.window(period), self.schedule.sampled(period)
        end = next_period(period, self.schedule.settings.period)
        days, copies, draws = (self._reviews[name].to_numpy() for name in ("day", "copies", "draw"))
        edges = np.array([*periods[::-1], end], "M8[D]")
        ages = len(periods) - np.searchsorted(edges, days, "right")
        shares = np.array([*(sampled.get(each, 0) for each in periods), 0])[ages]  # 0 on each side.
        is_long = self._reviews["can_be_copy"].to_numpy()
        # A long text is sampled with all its copies or not at all; a short one's rows, in part.
        reviews = np.where(is_long, copies * (draws < shares), np.ceil(copies * shares - draws))
        whole = Window(
            rows=np.arange(len(days)),
            ages=ages,
            weekdays=days.astype(int) % 7,
            groups=self._groups,
            wordings=self._reviews["wording"].to_numpy(),
            lengths=np.maximum(pc.list_value_length(self._reviews["phrases"]).to_numpy(), 1),
            reviews=reviews,
            weights=reviews,
        )
        return whole[reviews > 0].without_copies(is_long[reviews > 0])

    def _alert(self, extent: Extent, period: date) -> Alert:
        incident, scale = extent.incident, 1 / self.schedule.sampled(period)[period]
        named = distinct_names(incident.worth_naming)
        subjects = [each for each in named if each.column in incident.columns][:_SUBJECTS]
        own = frozenset(extent.rows.tolist())
        quoted = [replace(e, reviews=e.reviews & own) for e in subjects or [incident.lead]]
        texts = self._texts(quoted, extent.window, _READ_TO_QUOTE)
        texts = mask(texts, self._language) if self._masks else texts
        places = [(self._named[at], n) for at, n in extent.places.items() if at in self._named]
        alert = Alert(
            domain=self.domain,
            group=None if extent.group is None else self._named[extent.group],
            period=period,
            kind=incident.lead.kind,
            subject=", ".join(each.name for each in subjects) or "positive share",
            reviews=round(scale * extent.reviews),
            expected=round(float(scale * extent.expected), 1),
            quotes=self._passages(texts).quotes(quoted),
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
        return self._reviews["text"].take(rows).combine_chunks()

    def _when(self, period: date) -> str:
        return period_name(period, self.schedule.settings.period)
