"""Removes old runs, erases text that no kept run holds, and compacts the parsed reviews."""

import re
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import DataFrame

from sdams_spark.corpus.parsed import FOLDER, ParsedReviews
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.store import events
from sdams_spark.store.events import ID_PATTERN, EventLog
from sdams_spark.store.manifest import Corpus
from sdams_spark.store.store import Store

_REVIEWS_PER_FILE = 250_000


@dataclass(frozen=True)
class Cleaned:
    kept: list[str]
    removed: list[str]
    erased: int | None
    """Reviews erased, or None if another job was running and the text was left for next time."""


def clean(tables: Warehouse, keep: int) -> Cleaned:
    """Keep the last `keep` published runs and the live one, and whatever a running job needs."""
    store = tables.store
    log = store.events()
    outcomes = {id: log.outcome(id) for id in log.ids}
    running = [id for id, outcome in outcomes.items() if outcome == events.RUNNING]
    needed = {*log.published[-keep:], log.current, *(log.lease(id).base for id in running)}
    kept = [run for run in log.published if run in needed]
    corpora = [store.manifest(run).corpus for run in kept]

    for id, outcome in outcomes.items():
        if outcome == events.KILLED and not log.has(id, events.KILLED):
            log.record(id, events.KILLED)  # Should it wake up, this stops it from publishing.
    if store.events().published != log.published:
        return Cleaned(log.published, [], None)
    _remove_all_but(store, log, kept, {*running, *kept}, {*running, *(c.id for c in corpora)})
    removed = [run for run in log.published if run not in kept]
    return Cleaned(kept, removed, None if running else _compact(tables, log, corpora))


def _remove_all_but(
    store: Store, log: EventLog, kept: list[str], runs: set[str], corpora: set[str]
) -> None:
    # The events go first, so that no reader finds a published run without its files.
    for id in log.ids:
        is_old = bool(kept) and id < kept[0]
        if id not in runs and id != log.head and (is_old or id in log.published):
            log.forget(id)
    later = set(store.events().ids) - set(log.ids)
    for folder, needed in (("runs", runs), ("corpora", corpora)):
        for name, *_ in store.storage.entries(folder):
            is_newer = not log.ids or name > log.ids[-1] or name in later
            if re.fullmatch(ID_PATTERN, name) and name not in needed and not is_newer:
                store.storage.delete(f"{folder}/{name}")


def _compact(tables: Warehouse, log: EventLog, corpora: list[Corpus]) -> int | None:
    """Rewrite the pool with only the kept corpora's reviews, unless a job starts meanwhile.

    A job records its start and then lists the markers; this withdraws the markers and then lists
    the starts. So either the job never sees the old chunks, or this sees the job and leaves them.
    """
    store, pool = tables.store, ParsedReviews(tables)
    old_folders, old_chunks = list(pool.folders), list(pool.chunks)
    before = pool.read().select("key").distinct().count()
    old = {corpus.parser: pool.read(corpus.parser) for corpus in corpora}
    id = log.new_id()
    for parser, reviews in old.items():
        own = [corpus for corpus in corpora if corpus.parser == parser]
        keys = reduce(DataFrame.union, (tables.of_corpus(corpus, "members") for corpus in own))
        size = max(sum(domain.reviews for domain in corpus.domains.values()) for corpus in own)
        held = reviews.join(keys, "key", "left_semi").dropDuplicates(["key"])
        pool.add(held.repartition(size // _REVIEWS_PER_FILE + 1), id, parser)

    pool.unmark(old_chunks)
    if set(store.events().ids) - set(log.ids):
        pool.mark(old_chunks)
        return None
    for folder in old_folders:
        store.storage.delete(f"{FOLDER}/{folder}")
    return before - ParsedReviews(tables).read().select("key").distinct().count()
