"""One job's work on the store, from its first event to its outcome.

Jobs work side by side, and take turns for the few steps that decide what is live and what may go.
"""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self

from sdams_spark.common.errors import GateError, InputError, SdamsError
from sdams_spark.common.progress import log
from sdams_spark.store.events import (
    BUILT_ON,
    FAILED,
    KILLED,
    PUBLISHED,
    READY,
    REFUSED,
    ROLLBACK_TO,
    RUNNING,
    SILENCE_SECONDS,
    STARTED,
    SUPERSEDED,
    EventLog,
    Lease,
)
from sdams_spark.store.manifest import Manifest
from sdams_spark.store.store import Store, manifest_path

_HEARTBEAT_SECONDS = 30
_POLL_SECONDS, _QUIET_SECONDS = 0.2, 5
_PATIENCE_SECONDS = SILENCE_SECONDS + 300
"""Long enough for a job that died in its turn to be taken for dead."""


class SupersededError(GateError):
    """A run that started later, or a rollback, got there first."""


_OUTCOMES: dict[type, str] = {SupersededError: SUPERSEDED, GateError: REFUSED}


class Attempt:
    """Holds a lease while the job works, and records how it ended.

    A job that ends well without changing the live run leaves no trace in the log.
    """

    def __init__(self, store: Store, command: str, tag: str | None) -> None:
        self.store = store
        self._events = store.events()
        self.id = self._events.new_id()
        self._folder = f"runs/{self.id}"
        self.work = f"{self._folder}/work"  # For intermediate tables. It goes when the job ends.
        self._lease = Lease(command=command, tag=tag, host=socket.gethostname(), pid=os.getpid())
        self._head: str | None = None
        self._base: str | None = None
        self._has_outcome = False
        self._done = threading.Event()
        self._heart = threading.Thread(target=self._beat_until_done, daemon=True)

    def __enter__(self) -> Self:
        self._beat()
        self._heart.start()
        try:
            with self.turn():  # From here on, `clean` knows of this job.
                return self
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise

    def __exit__(self, kind: type | None, error: BaseException | None, trace: object) -> None:
        self._done.set()
        self._heart.join()
        with suppress(OSError):  # On a full disk, the first error is the one to report.
            self.store.storage.delete(self.work if self._has_outcome or error else self._folder)
        with suppress(OSError):
            if error is not None:
                reason = str(error).partition("\n")[0][:2000] or type(error).__name__
                self._events.record(self.id, _OUTCOMES.get(type(error), FAILED), reason)
            elif not self._has_outcome:
                self.store.events().forget(self.id)

    def take_base(self) -> Manifest | None:
        """The live run, which the job is about to build on, and which `clean` will now keep."""
        with self.turn() as events:
            if self._base:
                events.withdraw(self.id, BUILT_ON + self._base)
            self._head, self._base = events.head, events.current
            if self._base:
                events.record(self.id, BUILT_ON + self._base)
        return self.store.read_manifest(self._base) if self._base else None

    def publish(self, manifest: Manifest) -> bool:
        """Make the run live. False if its base is out of date, and the work must be redone."""
        self.store.upgrade()
        content = manifest.model_dump_json(indent=1).encode()
        self.store.storage.write(manifest_path(self.id), content)
        with self.turn() as events:
            self._refuse_if_overtaken(events)
            if events.head == self._head:
                self._conclude(PUBLISHED)
        return self._has_outcome

    def roll_back(self, to: str | None) -> str:
        """Make a published run live again: by default, the one that the live run was built on."""
        with self.turn() as events:
            self._refuse_if_overtaken(events)
            if to is None:
                to = events.current and events.base_of(events.current)
                if not to or to not in events.published:
                    raise InputError(
                        f"'{self.store.name}' has no earlier run that the live one was built on. "
                        "Name a run with --to; `sdams status` lists them."
                    )
            self.store.verify(self.store.manifest(to))
            self._conclude(ROLLBACK_TO + to)
        return to

    @contextmanager
    def turn(self) -> Iterator[EventLog]:
        """A lock on the store. It gives the event log as it stood once the lock was held."""
        try:
            self._await_turn()
            events = self.store.events()
            if events.has(self.id, KILLED) or not events.has(self.id, STARTED):
                raise SdamsError(
                    "This job was silent so long that it was taken for dead. Run it again."
                )
            yield events
        finally:
            with suppress(OSError):
                self._events.withdraw(self.id, READY)

    def others_running(self, events: EventLog) -> list[str]:
        """The other running jobs. Those whose lease has expired are marked, so none resumes."""
        return self._living(events, events.ids)

    def _await_turn(self) -> None:
        """Each job announces itself before it looks, so of two jobs at least one sees the other.

        The newer steps back until the older is through. This is Lamport's one-bit algorithm.
        """
        since, is_announced, has_told = time.time(), False, False
        rivals: list[str] = []
        while True:
            may_announce = min(rivals, default=self.id) >= self.id
            if may_announce != is_announced:
                change = self._events.record if may_announce else self._events.withdraw
                change(self.id, READY)
                is_announced = may_announce
            elif rivals:
                time.sleep(_POLL_SECONDS)
            rivals = self._rivals()
            if is_announced and not rivals:
                return
            if rivals and time.time() - since > _PATIENCE_SECONDS:
                raise SdamsError(
                    f"Job {rivals[0]} has held the store for {_PATIENCE_SECONDS // 60} minutes. "
                    "Stop it, and run this again."
                )
            if rivals and time.time() - since > _QUIET_SECONDS and not has_told:
                log.info("Waiting for job %s to let go of the store", rivals[0])
                has_told = True

    def _rivals(self) -> list[str]:
        events = self.store.events()
        return self._living(events, [id for id in events.ids if events.has(id, READY)])

    def _living(self, events: EventLog, ids: list[str]) -> list[str]:
        outcomes = {id: events.outcome(id) for id in ids if id != self.id}
        for id, outcome in outcomes.items():
            if outcome == KILLED and not events.has(id, KILLED):
                events.record(id, KILLED)
        return [id for id, outcome in outcomes.items() if outcome == RUNNING]

    def _refuse_if_overtaken(self, events: EventLog) -> None:
        if (events.head or "") > self.id:
            raise SupersededError(
                f"Not published: the store moved on to {events.head} while this older job was "
                "working. Run it again if its changes are still wanted."
            )

    def _conclude(self, event: str) -> None:
        self._events.record(self.id, event)
        self._has_outcome = True

    def _beat(self) -> None:
        self._events.record(self.id, STARTED, self._lease.model_dump_json())

    def _beat_until_done(self) -> None:
        while not self._done.wait(_HEARTBEAT_SECONDS):
            with suppress(OSError):
                self._beat()
