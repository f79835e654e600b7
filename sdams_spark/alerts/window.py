"""A period's reviews and those before it, and how much each counts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sdams_spark.model.linear import Vector

_NEAR_COPIES_COUNT_AS = 3


@dataclass(frozen=True)
class Window:
    """Each array has an entry for each review. The last period is the one that is judged."""

    rows: NDArray[np.intp]
    """Its row in `Features`."""
    ages: NDArray[np.intp]
    """How many periods before the judged one it is from."""
    weekdays: NDArray[np.intp]
    groups: NDArray[np.intp]
    wordings: NDArray[np.int64]
    lengths: Vector
    """Its number of phrases, and at least 1."""
    reviews: Vector
    """How many rows of the sample it stands for. These are the counts that are told."""
    weights: Vector
    """What it counts as in the tests, where copies count once."""

    def __getitem__(self, chosen: NDArray) -> "Window":
        return Window(*(getattr(self, name)[chosen] for name in self.__dataclass_fields__))

    @cached_property
    def is_judged(self) -> NDArray[np.bool_]:
        return self.ages == 0

    @property
    def can_be_judged(self) -> bool:
        return bool(self.is_judged.any() and not self.is_judged.all())

    def without_copies(self, can_be_copy: NDArray[np.bool_]) -> "Window":
        """A long wording counts once in a period.

        A short text is nobody's copy, unless the long ones show that the period was exported twice.
        """
        long = pd.DataFrame({"age": self.ages, "wording": self.wordings, "n": self.reviews})
        alike = long[can_be_copy].groupby(["age", "wording"])["n"]
        usual = alike.sum().groupby("age").median()
        copies = usual.reindex(self.ages, fill_value=1).to_numpy(float, copy=True)
        copies[can_be_copy] = alike.transform("sum")
        return replace(self, weights=self.reviews / copies)

    def without_near_copies(self, is_compared: NDArray[np.bool_], sources: NDArray) -> "Window":
        """Of the compared reviews, those with one source count as a few, since spam is so."""
        weights = self.weights.copy()
        sizes = np.bincount(sources, weights[is_compared])[sources]
        weights[is_compared] *= np.minimum(_NEAR_COPIES_COUNT_AS / sizes, 1)
        return replace(self, weights=weights)
