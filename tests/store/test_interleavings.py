"""The publishing and cleaning protocol, under jobs that overlap and die at any storage operation.

The jobs are the store's own code, but their tables are JSON, so no Spark is needed.
"""

import hashlib
import json
import random
import time
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial
from types import SimpleNamespace

import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.store import attempt, events, pools, retention
from sdams_spark.store.attempt import Attempt, SupersededError
from sdams_spark.store.manifest import MEMBERS, Corpus, Manifest, ModelRecord, RefreshCounts
from sdams_spark.store.pools import Pool
from sdams_spark.store.store import RemovedError, Store, corpus_path
from sdams_spark.store.weights import StoredModel
from tests.store.interleaving import Files, Scheduler, SlowFiles

SEEDS = range(1000)
COUNTS = RefreshCounts(
    inputs=[], read=0, kept=0, set_aside={}, added=0, removed=0, parsed=0, conflicting_labels=0
)
MODEL = StoredModel(
    ModelRecord(
        sha256=hashlib.sha256(b"weights").hexdigest(),
        **{"method": "toy", "trained_in": "", "terms": 0, "features": "words", "tagger": None},
        **{"intercept": 0, "length_power": 0, "slope": 1},
    ),
    b"weights",
)


def save(store, folder, reviews):
    store.storage.write(f"{folder}/part.parquet", json.dumps(sorted(reviews)).encode())


def load(store, folders):
    return {each for f in folders for each in json.loads(store.storage.read(f"{f}/part.parquet"))}


def members(store, manifest):
    return load(store, store.checked_layers(MEMBERS, manifest.corpus.layers[MEMBERS]))


def rewrite(pool, segments, among=None):
    texts = load(pool.store, segments)
    save(pool.store, segment := pool.new_segment(), texts if among is None else texts & among)
    return segment


class World:
    """A store with three runs, the jobs that may come to it, and what must always hold."""

    def __init__(self, seed, patch):
        self.rng = random.Random(seed)
        self.files, self.scheduler = Files(), Scheduler(self.rng)
        self.truth = Store(self.files, create=True)
        self.head, self.live, self.intents, self.tally = None, None, {}, Counter()
        dead = self.scheduler.dead if self.rng.random() < 0.5 else ()  # Or on another machine.
        patch.setattr(attempt, "os", SimpleNamespace(getpid=lambda: self.scheduler.current or 0))
        patch.setattr(events, "_is_alive", lambda pid: pid not in dead)
        patch.setattr(attempt, "time", SimpleNamespace(time=time.time, sleep=self._wait))
        patch.setattr(Attempt, "_beat_until_done", lambda self: None)
        patch.setattr(pools, "_PARTS_TO_MERGE", 3)
        self.refresh({"old"}, append=False)
        self.refresh({"a", "b"}, append=False)
        self.refresh({"c"}, append=True)

    def open(self):
        return Store(SlowFiles(self.files, self.scheduler, self._check))

    def refresh(self, reviews, append):
        store = self.open()
        with suppress(SupersededError), Attempt(store, "refresh", None) as job:
            while not job.publish(self._build(job, reviews, append)):
                self.tally["built again"] += 1
            assert self.intents[job.id] == "was live"
            self.tally["published"] += 1
            return
        assert self.head > job.id, "Only a newer run or rollback may stop a job."
        self.tally["superseded"] += 1

    def _build(self, job, reviews, append):
        store, pool = job.store, Pool(job.store)
        if base := job.take_base():
            store.verify(base)
        job._beat()
        if new := reviews - load(store, pool.segments()):
            save(store, segment := pool.new_segment(), new)
            pools.mark(store, segment)
        pools.merge_small_segments(job, rewrite)
        save(store, folder := corpus_path(job.id, MEMBERS), reviews)
        below = base.corpus.layers[MEMBERS] if append else {}
        layers = {MEMBERS: below | {job.id: store.table_bytes(folder)}}
        corpus = Corpus(id=job.id, domains={}, refresh=COUNTS, layers=layers)
        manifest = Manifest(
            id=job.id, command="run", base=base and base.id, settings={}, versions={}, corpus=corpus
        )
        job._beat()
        assert members(store, manifest) <= load(store, pool.segments())
        store.add_models(manifest, {}, store.model(base, base.global_model) if base else MODEL)
        self.intents[job.id] = (reviews, append)
        return manifest

    def roll_back(self):
        store = self.open()
        to = self.rng.choice([None, *store.events().published])
        try:
            with suppress(SupersededError), Attempt(store, "rollback", None) as job:
                job.roll_back(to)
                self.tally["rolled back"] += 1
        except InputError as error:
            assert "no earlier run" in str(error) or "no published run" in str(error)

    def clean(self, keep):
        with Attempt(store := self.open(), "clean", None) as job:
            retained = retention.remove_old_runs(job, keep)
            if retained.is_alone:
                held = set().union(*(members(store, run) for run in retained.kept))
                self.tally["erased"] += retention.erase(job, retained, partial(rewrite, among=held))

    def read(self):
        store = self.open()
        for _ in range(3):
            manifest = store.manifest()
            assert self.intents[manifest.id] == "was live"
            with suppress(RemovedError):
                assert store.model(manifest, manifest.global_model) == MODEL

    def _wait(self, _seconds):
        """Time passes, so the heartbeats of the dead grow old."""
        for path, writer in self.files.writers.items():
            if writer in self.scheduler.dead and not path.endswith(".killed"):
                self.files.modified[path] = 0
        self.scheduler.step(waiting=True)

    def _check(self, path):
        """After each change, the live run is whole, and has what the one before it had."""
        is_event = path.endswith(".published") or ".rollback-to-" in path
        if not is_event and (path.startswith("log/") or path in self.files.content):
            return
        log = self.truth.events()
        if log.head is None is self.head:
            return
        assert log.head >= (self.head or ""), "A publication or a rollback was lost."
        assert log.current in log.published, "The live run was deleted."
        try:
            self.truth.verify(manifest := self.truth.read_manifest(log.current))
            reviews = members(self.truth, manifest)
            assert reviews <= load(self.truth, Pool(self.truth).segments()), "Text was lost."
        except (InputError, FileNotFoundError) as error:
            raise AssertionError("The live run is not whole.") from error
        if log.head == log.current != self.head:
            given, append = self.intents[log.head]
            assert reviews == (given | self.live if append else given), "An append was lost."
            self.intents[log.head] = "was live"
        self.head, self.live = log.head, reviews


def simulate(seed):
    with pytest.MonkeyPatch.context() as patch:
        world = World(seed, patch)
        rng = world.rng
        writers = [
            partial(world.refresh, {f"new {n}", rng.choice(["old", "a"])}, rng.random() < 0.8)
            for n in range(rng.choice([2, 3]))
        ]
        cleans = [partial(world.clean, rng.choice([1, 1, 2])) for _ in range(rng.choice([1, 1, 2]))]
        jobs = [*writers, world.roll_back, *cleans, world.read]
        rng.shuffle(jobs)
        # Some jobs come only when another has ended, or a `clean` would seldom be alone.
        lanes = rng.choice([2, 2, 3, len(jobs)])
        queues = {lane + 1: partial(in_order, jobs[lane::lanes]) for lane in range(lanes)}
        lifetimes = {lane: rng.randrange(400) for lane in queues if rng.random() < 0.3}
        world.scheduler.run(queues, lifetimes)
        world.tally["killed"] += len(world.scheduler.dead)

        world._wait(0)
        world.refresh({"last"}, append=True)
        world.clean(keep=1)
        assert load(world.truth, Pool(world.truth).segments()) == world.live
        assert len(world.files.entries("runs")) == 1 and len(world.files.under("texts")) == 2
        return world.tally


def in_order(jobs):
    for job in jobs:
        job()


def test_whatever_the_order_the_live_run_is_whole_and_no_append_is_lost():
    tally = Counter()
    for seed in SEEDS:
        try:
            tally += simulate(seed)
        except Exception as error:
            error.add_note(f"simulate({seed})")
            raise
    for case in ("built again", "superseded", "rolled back", "killed"):
        assert tally[case] > 100
    assert tally["erased"] > len(SEEDS) + 50


@contextmanager
def turn_without_waiting(self):
    yield self.store.events()


def unmark_before_marking(store, old, new, replace=pools.replace_segments):
    replace(store, old, [])
    replace(store, [], new)


def publish_before_the_manifest(self, manifest, publish=Attempt.publish):
    self._conclude("published")
    return publish(self, manifest)


@pytest.mark.parametrize(
    ("owner", "name", "broken"),
    [
        (Attempt, "turn", turn_without_waiting),
        (Attempt, "publish", publish_before_the_manifest),
        (pools, "replace_segments", unmark_before_marking),
        (events.EventLog, "base_of", lambda self, id: self.lease(id).base),
        (Attempt, "others_running", lambda self, events: []),
    ],
    ids=["no turns", "event first", "unmark first", "base not kept", "never waits to be alone"],
)
def test_a_broken_ordering_is_caught(monkeypatch, owner, name, broken):
    monkeypatch.setattr(owner, name, broken)
    with pytest.raises((AssertionError, InputError, RemovedError, FileNotFoundError)):
        for seed in SEEDS:
            simulate(seed)
