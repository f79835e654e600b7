"""A period's reviews and those before it, as a matrix of what each one holds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.model.linear import Vector

NEGATIVE = 0
"""The first column. The themes come next, and then the phrases."""


@dataclass(frozen=True)
class Signs:
    """What some reviews hold."""

    held: sparse.csr_array
    """(reviews, columns), 1 or 0: it is negative, criticises each theme, has each phrase."""
    praised: sparse.csr_array
    """The same, for the phrases that stand in praise."""
    themes: list[str]
    phrases: NDArray[np.int32]

    @classmethod
    def of(cls, reviews: pa.Table) -> "Signs":
        """From the columns that `read_signs` gives."""
        themes, names = _columns(reviews["themes"].combine_chunks())
        phrases, ids = _columns(reviews["phrases"].combine_chunks())
        is_negative = np.asarray(reviews["side"])[:, None] < 0
        held = sparse.hstack([sparse.csr_array(is_negative), themes, phrases], "csr", np.float32)
        flags = np.asarray(pc.list_flatten(reviews["is_praise"]), np.float32)
        places = (phrases.indices + held.shape[1] - len(ids), phrases.indptr)
        praised = sparse.csr_array((flags, *places), held.shape)
        return cls(held, praised, names.to_pylist(), ids.to_numpy())

    @property
    def first_phrase(self) -> int:
        return 1 + len(self.themes)


@dataclass(frozen=True)
class Window:
    """Each array has an entry for each review. The last period is the one that is judged."""

    rows: NDArray[np.intp]
    """Its row in `Signs`."""
    ages: NDArray[np.intp]
    """How many periods before the judged one it is from."""
    weekdays: NDArray[np.intp]
    groups: NDArray[np.intp]
    keys: NDArray[np.int64]
    """The same for copies of a text."""
    weights: Vector
    """How many reviews it counts as."""
    lengths: Vector
    """Its number of phrases, and at least 1."""

    def __getitem__(self, chosen: NDArray) -> "Window":
        return Window(*(getattr(self, name)[chosen] for name in self.__dataclass_fields__))

    @cached_property
    def is_judged(self) -> NDArray[np.bool_]:
        return self.ages == 0

    @property
    def can_be_judged(self) -> bool:
        return bool(self.is_judged.any() and not self.is_judged.all())

    def earlier(self, periods: int) -> "Window":
        """As it stood so many periods ago."""
        return replace(self, ages=self.ages - periods)[self.ages >= periods]


def _columns(lists: pa.ListArray) -> tuple[sparse.csr_array, pa.Array]:
    """A column for each distinct value in the lists, and those values."""
    values, ends = lists.flatten().dictionary_encode(), lists.offsets.to_numpy()
    entries = (np.ones(len(values), np.float32), values.indices.to_numpy(), ends - ends[0])
    return sparse.csr_array(entries, (len(lists), len(values.dictionary))), values.dictionary
