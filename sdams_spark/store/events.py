"""The store's log: one small file for each event, named `<run>.<event>`.

A file's name is all that decides which run is live, and a name appears whole or not at all.
So nothing that matters is read from a file's content, which a heartbeat may be rewriting.
"""

import re
import secrets
import socket
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import psutil
from pydantic import BaseModel, ValidationError

from sdams_spark.store.storage import Storage

ID_PATTERN = r"\d{8}T\d{6}-\d{6}-[0-9a-f]{4}"
STARTED, READY, PUBLISHED, KILLED = "started", "ready", "published", "killed"
REFUSED, SUPERSEDED, FAILED = "refused", "superseded", "failed"
ROLLBACK_TO, BUILT_ON, READING = "rollback-to-", "built-on-", "reading-"
RUNNING, ROLLBACK = "running", "rollback"
SILENCE_SECONDS = 600
"""A job whose heartbeat has been silent for this long is taken for dead."""

_OUTCOMES = (PUBLISHED, REFUSED, SUPERSEDED, FAILED, KILLED)
_TIME_FORMAT = "%Y%m%dT%H%M%S-%f"


class Lease(BaseModel):
    """The content of a `started` event, which the job rewrites as its heartbeat."""

    command: str = ""
    tag: str | None = None
    host: str = ""
    pid: int = 0
    base: str | None = None
    """Format 1 kept here what the `built-on` event now says."""


@dataclass(frozen=True)
class HistoryLine:
    """One attempt to change the store, and how it ended."""

    id: str
    outcome: str
    command: str
    tag: str | None
    detail: str


class EventLog:
    """The events that one listing showed. It may miss those that came or went meanwhile."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._events: dict[str, dict[str, float]] = {}
        for entry in storage.entries("log"):
            if match := re.fullmatch(rf"({ID_PATTERN})\.(.+)", entry.name):
                self._events.setdefault(match[1], {})[match[2]] = entry.modified

    @property
    def ids(self) -> list[str]:
        return list(self._events)

    @property
    def published(self) -> list[str]:
        """Every whole run, oldest first."""
        return [id for id in self._events if self.has(id, PUBLISHED)]

    @property
    def head(self) -> str | None:
        """The newest publication or rollback."""
        return max((id for id in self._events if self._makes_live(id)), default=None)

    @property
    def current(self) -> str | None:
        """The live run."""
        return self.head and self._makes_live(self.head)

    def has(self, id: str, event: str) -> bool:
        return event in self._events.get(id, ())

    def base_of(self, id: str) -> str | None:
        """The run on which a job builds, or built."""
        return self._named_by(id, BUILT_ON) or self.lease(id).base

    def needed_by(self, id: str) -> set[str | None]:
        """The runs that a running job reads."""
        return {self.base_of(id), *self._all_named_by(id, READING)}

    def new_id(self) -> str:
        """Sorts after every id so far, even if another machine's clock runs ahead."""
        moment = datetime.fromtimestamp(time.time(), UTC).replace(tzinfo=None)
        if self._events:
            newest = datetime.strptime(self.ids[-1].rpartition("-")[0], _TIME_FORMAT)
            moment = max(moment, newest + timedelta(microseconds=1))
        return id_at(moment)

    def record(self, id: str, event: str, detail: str = "") -> None:
        self._storage.write(f"log/{id}.{event}", detail.encode(errors="replace"))

    def withdraw(self, id: str, event: str) -> None:
        self._storage.delete(f"log/{id}.{event}")

    def forget(self, id: str) -> None:
        # The outcome goes last, or the attempt would seem to be running again.
        for event in sorted(self._events.get(id, ()), key=_is_outcome):
            self.withdraw(id, event)

    def lease(self, id: str) -> Lease:
        try:
            return Lease.model_validate_json(self._detail(id, STARTED))
        except ValidationError:  # Caught in the middle of a heartbeat.
            return Lease()

    def outcome(self, id: str) -> str:
        for event in _OUTCOMES:
            if self.has(id, event):
                return event
        if self._makes_live(id):
            return ROLLBACK
        lease = self.lease(id)
        is_gone = lease.host == socket.gethostname() and not _is_alive(lease.pid)
        is_silent = time.time() - max(self._events[id].values()) > SILENCE_SECONDS
        return KILLED if is_gone or is_silent else RUNNING

    def history(self) -> list[HistoryLine]:
        """Every attempt, newest first."""
        attempts = []
        for id in reversed(self.ids):
            outcome, lease = self.outcome(id), self.lease(id)
            why = f"to {self._makes_live(id)}" if outcome == ROLLBACK else self._detail(id, outcome)
            attempts.append(HistoryLine(id, outcome, lease.command or outcome, lease.tag, why))
        return attempts

    def _makes_live(self, id: str) -> str | None:
        return id if self.has(id, PUBLISHED) else self._named_by(id, ROLLBACK_TO)

    def _named_by(self, id: str, prefix: str) -> str | None:
        return next(iter(self._all_named_by(id, prefix)), None)

    def _all_named_by(self, id: str, prefix: str) -> list[str]:
        return [e.removeprefix(prefix) for e in self._events[id] if e.startswith(prefix)]

    def _detail(self, id: str, event: str) -> str:
        try:
            return self._storage.read(f"log/{id}.{event}").decode(errors="replace")
        except OSError:
            return ""


def id_at(moment: datetime) -> str:
    return f"{moment.strftime(_TIME_FORMAT)}-{secrets.token_hex(2)}"


def _is_outcome(event: str) -> bool:
    return event in _OUTCOMES or event.startswith(ROLLBACK_TO)


def _is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
