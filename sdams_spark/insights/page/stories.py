"""The changes in words. Those that happened together, in one group, are one story."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdams_spark.insights.findings import Findings, Move
from sdams_spark.insights.page.spans import Spans
from sdams_spark.reviews.groups import EVERYONE
from sdams_spark.stats.contrasts import Contrast
from sdams_spark.stats.counts import COMPLAINT, SIDES
from sdams_spark.stats.gauge import CLEAR, Change

Story = dict[str, Any]
_SAID = ("praise for", "complaints about")
_NAMED, _MIN_REVIEWS = 3, 10


def stories_by_group(findings: Findings, spans: Spans) -> dict[int | None, list[Story]]:
    """The latest first. Under None are all the stories; a group has its own and the common."""
    teller, found = _Teller(findings, spans), defaultdict[int | None, list[Story]](list)
    for changes in _together(findings.changes):
        story, group = teller.story(changes), changes[0].group
        found[None].append(story)
        if group is not None:
            found[group].append(story)
        elif findings.counts.is_grouped:
            for number, own in teller.in_each_group(changes[0]):
                found[number].append(own)
    found[None] += map(teller.mix, findings.mix_changes)
    return {group: sorted(own, key=lambda each: -each["start"]) for group, own in found.items()}


def _together(changes: list[Change]) -> list[list[Change]]:
    """Each list is led by the positive share, if that is among them."""
    stories: list[list[Change]] = []
    for change in sorted(changes, key=lambda each: each.theme is not None):
        fitting = (
            story
            for story in stories
            if story[0].group == change.group
            and story[0].coincides(change)
            and all(each.theme != change.theme for each in story)
        )
        if story := next(fitting, None):
            story.append(change)
        else:
            stories.append([change])
    return stories


class _Teller:
    def __init__(self, findings: Findings, spans: Spans) -> None:
        self.findings, self.counts, self.spans = findings, findings.counts, spans

    def story(self, changes: list[Change]) -> Story:
        lead, moves = changes[0], list(map(self.findings.move, changes))
        lines = [
            self._line(each, self._sentence(each, move))
            for each, move in zip(changes, moves, strict=True)
        ]
        remark = self._compared(lead, moves[0])
        if any(each.shift != lead.shift for each in changes):
            remark = remark.replace("This compares", "The first line compares")
        if lead.theme is None:
            if named := self._alongside(changes):
                verb = "rose" if lead.is_for_the_worse else "fell"
                lines.append({"text": f"With it, complaints {verb} most about {named}."})
        elif share := self._share_with(lead):
            lines.append({"text": f"With it, the positive share {_went(share)}{_fairly(share)}."})
        return self._story(lead, lines, remark)

    def _share_with(self, change: Change) -> Move | None:
        """What the positive share did at the time of a theme's change, if it clearly followed."""
        tallies = self.counts.distinct
        z = self._contrast(change, tallies.positive, tallies.judged).z
        follows = (-z if change.is_for_the_worse else z) > CLEAR - 1
        return self.findings.move(replace(change, theme=None)) if follows else None

    def _contrast(self, change: Change, hits: NDArray, totals: NDArray) -> Contrast:
        counts, spans = self.counts, (change.shift.during, change.shift.before)
        cells = [counts.cells(change.group, span) for span in spans]
        return Contrast(*(counts.by_group(x, each) for each in cells for x in (hits, totals)))

    def in_each_group(self, change: Change) -> Iterator[tuple[int, Story]]:
        """A change of all groups, as each that had reviews on both sides of it saw it."""
        overall = self.findings.move(change)
        told = f"{self._when(change)}, {self._subject(change)}"
        for group, move in enumerate(self.findings.moves(change)):
            if not (move.reviews_before and move.reviews_after):
                continue
            text = f"{told} {_moved(change, overall)} in all groups together."
            if (
                min(move.reviews_before, move.reviews_after) < _MIN_REVIEWS
                or np.isnan(move[:2]).any()
            ):
                text += " This one has too few reviews to tell."
            elif (move.after - move.before) / (overall.after - overall.before) >= 1 / 3:
                text = f"{told} {_verb(change)}, as all did: {_figures(change, move)}."
            else:
                text += f" Here {('it', 'they')[change.side]} {_went(move)}."
            own = replace(change, group=group)
            yield group, self._story(own, [self._line(own, text)], self._compared(own, move))

    def mix(self, change: Change) -> Story:
        counts, move = self.counts, self.findings.move(change, may_adjust=False)
        before, after = (
            counts.by_group(counts.rows.reviews, counts.cells(None, span))
            for span in (change.shift.before, change.shift.during)
        )
        gained = after / after.sum() - before / before.sum()
        text = (
            f"{self._when(change)}, the positive share {_went(move)}, but mostly because other "
            "groups were reviewed, and not because the same groups changed."
        )
        remark = " ".join(
            f"{counts.groups[group]} went from {was} of the reviews to {now}."
            for group in np.argsort(-np.abs(gained))[:_NAMED]
            for was, now in [_percents(before[group] / before.sum(), after[group] / after.sum())]
        )
        return self._story(change, [{"text": text}], remark) | {"side": None}

    def _story(self, lead: Change, lines: list[dict], remark: str) -> Story:
        return {
            "side": SIDES[lead.is_for_the_worse],
            "group": self._group(lead),
            "start": lead.shift.start,
            "stop": lead.shift.during.stop,
            "day": str(self.counts.periods[lead.shift.start]),
            "movesShare": lead.theme is None or "view" not in lines[-1],
            "lines": lines,
            "remark": remark,
        }

    def _line(self, change: Change, text: str) -> dict[str, Any]:
        view = {"group": self._group(change), "period": self.spans.key(change.shift.during)}
        if change.theme is None:
            return {"text": text, "view": view | {"side": SIDES[change.is_for_the_worse]}}
        theme = self.counts.themes[change.theme]
        return {"text": text, "view": view | {"theme": theme, "side": SIDES[change.side]}}

    def _sentence(self, change: Change, move: Move) -> str:
        where = "" if change.group is None else f" at {self._group(change)}"
        back = f", and then went back {'down' if change.shift.is_rise else 'up'}"
        told = f"{self._when(change)}, {self._subject(change)}{where} {_moved(change, move)}"
        return f"{told}{_fairly(move)}{back * bool(change.shift.after)}."

    def _group(self, change: Change) -> str:
        return EVERYONE if change.group is None else self.counts.groups[change.group]

    def _subject(self, change: Change) -> str:
        if change.theme is None:
            return "the positive share"
        return f"{_SAID[change.side]} “{self.counts.themes[change.theme]}”"

    def _when(self, change: Change) -> str:
        shift, name = change.shift, self.spans.name
        start = name(range(shift.start, shift.start + 1))
        if shift.is_gradual:
            return f"From {name(range(shift.start, shift.during.start + 1))}"
        if len(shift.during) == 1 and (
            shift.after or shift.during.stop == len(self.counts.periods)
        ):
            return f"{'On' if self.spans.period == 'day' else 'In'} {start}"
        return f"From {name(shift.during) if shift.after else start}"

    def _compared(self, change: Change, move: Move) -> str:
        shift = change.shift
        return (
            f"This compares {self.spans.name(shift.during)} ({_reviews(move.reviews_after)}) with "
            f"{self.spans.name(shift.before)} ({_reviews(move.reviews_before)})."
        )

    def _alongside(self, changes: list[Change]) -> str:
        """The other themes whose complaints moved most with the share, if clearly so."""
        counts, lead = self.counts, changes[0]
        sign, moves = 1 if lead.is_for_the_worse else -1, {}
        for theme in set(self.findings.themes.tolist()) - {each.theme for each in changes}:
            said = counts.distinct.said[:, theme, COMPLAINT]
            contrast = self._contrast(lead, said, counts.distinct.reviews)
            if sign * contrast.z > CLEAR:
                moves[theme] = sign * contrast.difference
        named = []
        for theme in sorted(moves, key=lambda each: -moves[each])[:_NAMED]:
            move = self.findings.move(replace(lead, theme=theme, side=COMPLAINT))
            before, after = _percents(move.before, move.after)
            named.append(f"“{counts.themes[theme]}” ({before} of reviews to {after})")
        return ", ".join(named)


def _verb(change: Change) -> str:
    return ("rose" if change.shift.is_rise else "fell") + " gradually" * change.shift.is_gradual


def _figures(change: Change, move: Move) -> str:
    unit = " of reviews" * (change.theme is not None)
    before, after = _percents(move.before, move.after)
    return f"from {before}{unit} to {after}"


def _moved(change: Change, move: Move) -> str:
    return f"{_verb(change)} {_figures(change, move)}"


def _went(move: Move) -> str:
    before, after = _percents(move.before, move.after)
    return f"stayed at {before}" if before == after else f"went from {before} to {after}"


def _fairly(move: Move) -> str:
    return ", within the same groups" * move.is_like_for_like


def _percents(*shares: float) -> list[str]:
    digits = int(max(shares) < 0.1 and min(shares) < 0.03)
    return [f"{share:.{digits if share else 0}%}" for share in shares]


def _reviews(count: int) -> str:
    return f"{count:,} review{'s' * (int(count) != 1)}"
