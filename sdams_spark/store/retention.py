"""The order in which `clean` removes things, so that it may die, or run beside any other job."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sdams_spark.store import pools
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.events import FAILED, ID_PATTERN, PUBLISHED, READING, REFUSED
from sdams_spark.store.manifest import Corpus, Manifest
from sdams_spark.store.pools import Pool, Rewrite
from sdams_spark.store.store import Store, corpus_path


@dataclass(frozen=True)
class Retained:
    kept: list[Manifest]
    removed: list[str]
    known: set[str]
    """Every attempt that the log showed."""
    is_alone: bool


def remove_old_runs(attempt: Attempt, keep: int) -> Retained:
    """Keep the last `keep` published runs and the live one, and whatever a running job needs."""
    store = attempt.store
    # Listed before the log, so that the log knows of every job that has a folder here.
    run_folders, corpus_folders = _ids_in(store, "runs"), _ids_in(store, "corpora")
    with attempt.turn() as events:
        running = attempt.others_running(events)
        needed = {*events.published[-keep:], events.current}.union(*map(events.needed_by, running))
        kept = [store.read_manifest(run) for run in events.published if run in needed]
        for run in [] if running else kept:  # Keep another `clean` from removing these.
            events.record(attempt.id, READING + run.id)
        spared = {attempt.id, *running, *(run.id for run in kept)}
        # The events go first, so that no reader finds a published run without its files.
        oldest, head = kept[0].id if kept else "", events.head
        for id in events.ids:
            if id not in spared and id != head and (id < oldest or events.has(id, PUBLISHED)):
                events.forget(id)

    for id in run_folders - spared:
        store.storage.delete(f"runs/{id}")
    _remove_tables(store, corpus_folders - set(running), [run.corpus for run in kept])
    removed = [run for run in events.published if run not in spared]
    return Retained(kept, removed, set(events.ids), is_alone=not running)


def erase(attempt: Attempt, retained: Retained, rewrite: Rewrite) -> bool:
    """Leave in the pools only what `rewrite` keeps. False if another job came in between."""
    store = attempt.store
    old = {pool: pool.segments() for pool in pools.all_pools(store)}
    old = {pool: segments for pool, segments in old.items() if segments}
    new = [rewrite(pool, old[pool]) for pool in _in_use(old, retained.kept)]
    with attempt.turn() as events:
        # Such a job may count on a text that it found stored, and that no kept run holds.
        if set(events.ids) - retained.known:
            return False
        pools.replace_segments(store, {each for some in old.values() for each in some}, new)
        leftovers = pools.unmarked_segments(store)
        for id in events.ids:
            if (outcome := events.outcome(id)) in (FAILED, REFUSED):
                events.record(id, outcome)  # Its reason may quote a review.
    for segment in leftovers:
        store.storage.delete(segment)
    return True


def _ids_in(store: Store, folder: str) -> set[str]:
    return {name for name in store.names(folder) if re.fullmatch(ID_PATTERN, name)}


def _remove_tables(store: Store, folders: set[str], kept: Sequence[Corpus]) -> None:
    needed = {(id, name) for each in kept for name, layers in each.layers.items() for id in layers}
    for id in folders:
        names = store.names(f"corpora/{id}")
        unused = [corpus_path(id, name) for name in names if (id, name) not in needed]
        for folder in [f"corpora/{id}"] if len(unused) == len(names) else unused:
            store.storage.delete(folder)


def _in_use(segments: dict[Pool, list[str]], kept: Sequence[Manifest]) -> list[Pool]:
    """Each annotator's most recently written version, and those from which kept runs were made."""
    domains = [domain for run in kept for domain in run.corpus.domains.values()]
    by_age = sorted(segments, key=lambda pool: max(s.rpartition("/")[2] for s in segments[pool]))
    used = {*{pool.name: pool.version for pool in by_age}.items()}
    used |= {pair for domain in domains for pair in domain.annotations.items()}
    return [pool for pool in segments if (pool.name, pool.version) in used]
