"""Pools: tables by a text's key that all runs share. One has the texts, the others annotations.

A pool grows in segments. A segment counts once its marker exists, whether or not its job went on
to publish, so a killed job's work is kept. Jobs that overlap may both add a key.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sdams_spark.store.attempt import Attempt
from sdams_spark.store.events import ID_PATTERN, id_at
from sdams_spark.store.manifest import RELATIONS
from sdams_spark.store.store import Store

TEXTS, _ANNOTATIONS = "texts", "annotations"
_PARSED = "parsed"
"""Format 1's only pool. Its segments have both texts and relations, and end in their version."""
_DONE = ".done"
_PARTS_TO_MERGE, _LARGE_BYTES = 6, 2**28


@dataclass(frozen=True)
class Pool:
    store: Store
    name: str = TEXTS
    version: str = ""

    @property
    def folder(self) -> str:
        return f"{_ANNOTATIONS}/{self.name}-{self.version}" if self.version else self.name

    def segments(self) -> list[str]:
        """The folders that count."""
        own = _segments(self.store, self.folder)
        old = _segments(self.store, _PARSED) if self.name in (TEXTS, RELATIONS) else []
        return own + [each for each in old if each.endswith(self.version)]

    def new_segment(self) -> str:
        """A folder to write. It is swept away unless it gets marked."""
        self.store.upgrade()
        return f"{self.folder}/{id_at(datetime.now(UTC))}"


Rewrite = Callable[[Pool, Sequence[str]], str]
"""Writes a pool's segments as a new one, which it names but does not mark."""


def worth_merging(sizes: Mapping[str, int]) -> list[str]:
    """The small parts, once there are several.

    A part waits until the smaller ones together are its equal. So a row is rewritten, and the
    parts number, only about the logarithm of how many were added.
    """
    parts = sorted((part for part in sizes if sizes[part] < _LARGE_BYTES), key=sizes.__getitem__)
    while parts and 2 * sizes[parts[-1]] > sum(sizes[part] for part in parts):
        parts.pop()
    return parts if len(parts) >= _PARTS_TO_MERGE else []


def all_pools(store: Store) -> list[Pool]:
    names = store.names(_ANNOTATIONS)
    names |= {f"{RELATIONS}-{each.rpartition('-')[2]}" for each in _segments(store, _PARSED)}
    return [Pool(store), *(Pool(store, *n.rsplit("-", 1)) for n in sorted(names) if "-" in n)]


def mark(store: Store, segment: str) -> None:
    store.storage.write(segment + _DONE, b"")


def replace_segments(store: Store, old: Iterable[str], new: Iterable[str]) -> None:
    """Call it in `Attempt.turn`. Old folders stay for their readers, until `clean` runs."""
    for segment in new:
        mark(store, segment)
    for segment in old:
        store.storage.delete(segment + _DONE)


def unmarked_segments(store: Store) -> list[str]:
    """What was replaced, and what killed jobs left. Only a job that is alone may delete it."""
    found = []
    for folder in (_PARSED, *(pool.folder for pool in all_pools(store))):
        names = store.names(folder)
        found += [f"{folder}/{n}" for n in names if _is_segment(n) and n + _DONE not in names]
    return found


def merge_small_segments(attempt: Attempt, rewrite: Rewrite) -> None:
    """Keep the pools' files few, however many appends there are."""
    store = attempt.store
    with attempt.turn() as events:  # Another job may be reading or writing an unmarked segment.
        leftovers = [] if attempt.others_running(events) else unmarked_segments(store)
    for segment in leftovers:
        store.storage.delete(segment)
    for pool in all_pools(store):
        if len(segments := _segments(store, pool.folder)) < _PARTS_TO_MERGE:
            continue  # This spares a listing of each.
        if small := worth_merging({each: store.table_bytes(each) for each in segments}):
            merged = rewrite(pool, small)
            with attempt.turn():
                replace_segments(store, small, [merged])


def _segments(store: Store, folder: str) -> list[str]:
    # A listing is no snapshot: during a replacement it can miss both the old and the new marker.
    names = store.names(folder)
    while names and (again := store.names(folder)) != names:
        names = again
    return [f"{folder}/{n}" for n in sorted(names) if _is_segment(n) and n + _DONE in names]


def _is_segment(name: str) -> bool:
    return re.fullmatch(rf"{ID_PATTERN}(-\d+-\w+)?", name) is not None
