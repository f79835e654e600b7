"""One job's write to the store, from its first event to its outcome."""

import os
import socket
import threading
import time
from contextlib import suppress
from types import TracebackType
from typing import Self

from sdams_spark.common.errors import GateError, SdamsError
from sdams_spark.store import events
from sdams_spark.store.events import EventLog, Lease
from sdams_spark.store.manifest import Manifest
from sdams_spark.store.store import Store

_HEARTBEAT_SECONDS = 30


class SupersededError(GateError):
    """A run that started later, or a rollback, got there first."""


_OUTCOMES: dict[type, str] = {SupersededError: events.SUPERSEDED, GateError: events.REFUSED}


class Attempt:
    """Holds a lease while the job works, and records how it ended."""

    def __init__(self, store: Store, command: str, tag: str | None) -> None:
        self.store = store
        self.id = store.events().new_id()
        self._lease = Lease(command=command, tag=tag, host=socket.gethostname(), pid=os.getpid())
        self._head: str | None = None
        self._done = threading.Event()
        self._heart = threading.Thread(target=self._beat_until_done, daemon=True)

    def __enter__(self) -> Self:
        self._beat()
        self._heart.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._done.set()
        self._heart.join()
        with suppress(OSError):  # On a full disk, the first error is the one to report.
            self.store.storage.delete(self.work)
        if error is not None:
            reason = str(error).partition("\n")[0][:2000] or type(error).__name__
            with suppress(OSError):
                self.store.events().record(
                    self.id, _OUTCOMES.get(type(error), events.FAILED), reason
                )

    @property
    def work(self) -> str:
        """A folder for intermediate tables, which goes when the job ends."""
        return f"runs/{self.id}/work"

    def take_base(self) -> Manifest | None:
        """The live run, which the job is about to build on."""
        log = self.store.events()
        self._head, self._lease.base = log.head, log.current
        self._beat()
        return self.store.manifest(log.current) if log.current else None

    def publish(self, manifest: Manifest) -> bool:
        """Make the run live. False if its base is out of date, and the work must be redone."""
        content = manifest.model_dump_json(indent=1).encode()
        self.store.storage.write(f"runs/{self.id}/manifest.json", content)
        log = self._take_turn()
        if log.has(self.id, events.KILLED) or not log.has(self.id, events.STARTED):
            raise SdamsError("`sdams clean` took this run for dead and removed it. Run it again.")
        if (newest := max([log.head or "", *_about_to_publish(log)])) > self.id:
            raise SupersededError(
                f"Not published: the store moved on to {newest} while this older run was "
                "working. Run it again if its changes are still wanted."
            )
        if log.head != self._head:
            return False
        log.record(self.id, events.PUBLISHED)
        return True

    def _take_turn(self) -> EventLog:
        """Announce, then look: of two jobs that finish together, at least one sees the other.

        The newer waits for the older, and the older gives way to the newer, so none is lost.
        """
        self.store.events().record(self.id, events.READY)
        while min(_about_to_publish(log := self.store.events()), default=self.id) < self.id:
            time.sleep(0.2)
        return log

    def _beat(self) -> None:
        content = self._lease.model_dump_json().encode()
        self.store.storage.write(f"log/{self.id}.{events.STARTED}", content)

    def _beat_until_done(self) -> None:
        while not self._done.wait(_HEARTBEAT_SECONDS):
            with suppress(OSError):
                self._beat()


def _about_to_publish(log: EventLog) -> list[str]:
    return [id for id in log.ids if log.has(id, events.READY) and log.outcome(id) == events.RUNNING]
