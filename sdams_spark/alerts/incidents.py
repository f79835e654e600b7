"""Joins the rises that are in the same reviews."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from sdams_spark.alerts.rises import Rise

_SPECIFIC = 3
"""A phrase that is so many times as common as usual marks its reviews as the incident's."""
_NEARLY_NEW = 10
_OVERLAP, _EXPLAINED, _WITHIN_THEME, _MAIN, _NAMED = 0.3, 0.3, 0.8, 0.25, 25


@dataclass(eq=False)
class Incident:
    rises: list[Rise]
    """Those that mark its reviews. The first is the least likely."""
    reviews: set[int]
    effects: list[Rise] = field(default_factory=list)
    """The wider rises that it accounts for, such as that of negative reviews."""

    @classmethod
    def of(cls, rise: Rise) -> "Incident":
        return cls([rise], set(rise.reviews))

    def __or__(self, other: "Incident") -> "Incident":
        return Incident(self.rises + other.rises, self.reviews | other.reviews, self.effects)

    def is_like(self, earlier: "Incident") -> bool:
        """Whether it is told by a feature of the earlier one, or mainly has that one's lead."""
        had = {each.column for each in (*earlier.main, *earlier.effects)}
        return self.lead.column in had or earlier.lead.column in {e.column for e in self.main}

    @property
    def lead(self) -> Rise:
        """What it is told as: a theme, if the main phrase belongs to one that rose."""
        first = self.rises[0]
        themes = (each for each in self.rises if each.kind == "theme" and each.is_significant)
        enough = _WITHIN_THEME * len(first.reviews)
        return next((each for each in themes if len(each.reviews & first.reviews) >= enough), first)

    @property
    def main(self) -> list[Rise]:
        """The lead, and the other rises that have a good part of its reviews."""
        enough = _MAIN * len(self.reviews)
        return [self.lead, *(each for each in self.rises if len(each.reviews) >= enough)]

    @property
    def worth_naming(self) -> list[Rise]:
        main, rises = self.main, (self.lead, *self.rises, *self.effects)
        return [each for each in rises if each.is_significant or each in main][:_NAMED]

    @property
    def columns(self) -> list[int]:
        """A review with any of these features is counted as the incident's."""
        if self.lead.kind != "phrase":
            return [self.lead.column]
        least = min(self.lead.ratio / 2, _NEARLY_NEW)  # A vaguer one would add ordinary reviews.
        phrases = (each for each in self.rises if each.kind == "phrase" and each.ratio >= least)
        return list(dict.fromkeys(each.column for each in phrases))


def find_incidents(rises: Sequence[Rise], judged: int) -> list[Incident]:
    """Among so many reviews. `rises` has the least likely first, and so has the result."""
    incidents: list[Incident] = []
    for alone in map(Incident.of, filter(_is_specific, rises)):
        hosts = (at for at, each in enumerate(incidents) if _are_one(each, alone, judged))
        if (at := next(hosts, None)) is not None:
            incidents[at] |= alone
        elif alone.lead.is_significant:
            incidents.append(alone)
    while pair := next((p for p in combinations(incidents, 2) if _are_one(*p, judged)), None):
        incidents[incidents.index(pair[0])] |= pair[1]
        incidents.remove(pair[1])

    wide = (each for each in rises if not _is_specific(each))
    for rise in sorted(wide, key=lambda each: each.kind != "share"):
        if cause := next((each for each in incidents if _explains(each, rise)), None):
            cause.effects.append(rise)
        elif rise.is_significant:
            incidents.append(Incident.of(rise))
    return sorted(incidents, key=lambda each: each.rises[0].p_value)


def _is_specific(rise: Rise) -> bool:
    return rise.kind == "theme" or (rise.kind == "phrase" and rise.ratio >= _SPECIFIC)


def _are_one(one: Incident, other: Incident, judged: int) -> bool:
    """Whether a good part of the smaller is in the larger, beyond what chance puts there."""
    if other.rises[0].column in (each.column for each in one.rises):
        return True
    smaller, larger = sorted(map(len, (one.reviews, other.reviews)))
    shared = len(one.reviews & other.reviews)
    by_chance = larger / judged
    return shared > 1 and shared / smaller - by_chance >= _OVERLAP * (1 - by_chance)


def _explains(incident: Incident, rise: Rise) -> bool:
    excess = min(len(rise.reviews) * (1 - 1 / rise.ratio), 2 * len(incident.reviews))
    is_same = incident.rises[0].column == rise.column
    return is_same or len(rise.reviews & incident.reviews) >= _EXPLAINED * excess
