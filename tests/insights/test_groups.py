import numpy as np
import pytest

from benchmarks.simulated import Trouble, simulated_counts
from sdams_spark.stats.counts import COMPLAINT, UNDATED, Counts, Tallies
from sdams_spark.stats.groups import standings


def judged(cells, periods=0, copies=0):
    """From (group, period, positive, negative): each group's place and verdict.

    The first cell also has so many `copies` of a negative review.
    """
    names, period, *sides = zip(*cells, strict=True)
    groups, sides = list(dict.fromkeys(names)), np.array(sides).T
    n = sides.sum(axis=1)
    tallies = Tallies(n, n, sides[:, 0], np.zeros((len(n), 0, 2), int))
    with_copies = n + copies * (np.arange(len(n)) == 0)
    rows = tallies._replace(reviews=with_copies, judged=with_copies)
    group = np.array(list(map(groups.index, names)))
    counts = Counts(groups, [None] * periods, [], group, np.array(period), rows, tallies)
    return {
        name: (each.place, each.verdict)
        for name, each in zip(groups, standings(counts), strict=True)
    }


def test_a_small_group_is_never_ranked_as_if_it_were_sure():
    tallies = {"good": (760, 240), "lucky": (17, 4), "tiny": (3, 0), "bad": (640, 360)}
    tallies |= {f"usual{number}": (700, 300) for number in range(6)} | {"(blank)": (90, 10)}
    found = judged([(name, UNDATED, *sides) for name, sides in tallies.items()])
    assert [found[name] for name in ("good", "lucky", "bad", "tiny", "(blank)")] == [
        (1, "better"),
        (2, "no clear gap"),
        (9, "worse"),
        (None, "too few reviews"),
        (None, "not ranked"),
    ]


@pytest.mark.parametrize("sides", [(30, 20), (50, 0), (0, 50)])
def test_groups_that_are_alike(sides):
    found = judged([(name, UNDATED, *sides) for name in "ab"])
    assert found == {"a": (1, "no clear gap"), "b": (2, "no clear gap")}


def test_a_verdict_never_contradicts_the_share_beside_it():
    cells = [("copied", UNDATED, 60, 40), ("a", UNDATED, 300, 700), ("b", UNDATED, 300, 700)]
    assert judged(cells)["copied"] == (1, "better")
    assert judged(cells, copies=150)["copied"] == (3, "no clear gap")


def test_a_group_is_not_blamed_for_being_reviewed_in_bad_times():
    found = judged(
        [("a", 0, 800, 200), ("a", 1, 120, 180), ("b", 0, 80, 20), ("b", 1, 400, 600)], 2
    )
    assert [verdict for _, verdict in found.values()] == ["no clear gap"] * 2


def test_a_gap_is_laid_at_its_theme():
    found = standings(simulated_counts(0, Trouble(range(12), 0.5, theme=7, group=2)))[2]
    assert (found.place, found.verdict, found.reasons[0]) == (4, "worse", (7, COMPLAINT))
