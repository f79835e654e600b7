"""Reads a store, and refuses one that is damaged or too new."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa
from pydantic import ValidationError

from sdams_spark.common.errors import InputError
from sdams_spark.store.events import EventLog
from sdams_spark.store.manifest import FORMAT, Corpus, Manifest
from sdams_spark.store.model_record import ModelRecord
from sdams_spark.store.storage import Entry, Storage
from sdams_spark.store.weights import StoredModel, from_parquet

_MARKER = "store.json"


class Store:
    """A folder of runs."""

    def __init__(self, storage: Storage, create: bool = False) -> None:
        self.storage = storage
        self.name = storage.uri.removeprefix("file:")
        try:
            is_marked = any(entry.name == _MARKER and entry.size for entry in storage.entries(""))
            if not is_marked and not self.events().ids:
                if not create:
                    raise InputError(f"There is no store at '{self.name}'. `sdams run` makes one.")
                storage.write(_MARKER, json.dumps({"format": FORMAT}).encode())
                return
        except OSError as error:
            raise InputError(f"'{self.name}' cannot be used as a store: {error}") from error
        self._read_json(_MARKER)

    def events(self) -> EventLog:
        return EventLog(self.storage)

    def uri(self, path: str) -> str:
        return f"{self.storage.uri}/{path}"

    def manifest(self, run: str | None = None) -> Manifest:
        """The named run, or else the live one."""
        log = self.events()
        if run is not None and run not in log.published:
            raise InputError(
                f"'{self.name}' has no published run '{run}'. `sdams status` lists them."
            )
        if (run := run or log.current) is None:
            raise InputError(f"'{self.name}' has no published run yet. `sdams run` makes one.")
        path = f"runs/{run}/manifest.json"
        with self._reading(path):
            return Manifest.model_validate(self._read_json(path))

    def add_models(
        self, manifest: Manifest, by_domain: Mapping[str, StoredModel], shared: StoredModel | None
    ) -> None:
        """Write models into an unpublished run. Each run has its own copies, so it stands alone."""
        for model in filter(None, {*by_domain.values(), shared}):
            self.storage.write(weights_path(manifest.id, model.record), model.content)
        manifest.models = {name: model.record for name, model in by_domain.items()}
        manifest.global_model = shared.record if shared else None

    def model(self, manifest: Manifest, record: ModelRecord) -> StoredModel:
        path = weights_path(manifest.id, record)
        with self._reading(path):
            content = self.storage.read(path)
        if hashlib.sha256(content).hexdigest() != record.sha256:
            raise self.damaged(path, "does not match its checksum")
        return StoredModel(record, content)

    def table_files(self, folder: str) -> list[Entry]:
        return [entry for entry in self.storage.entries(folder) if entry.name.endswith(".parquet")]

    def table_bytes(self, folder: str) -> int:
        return sum(entry.size for entry in self.table_files(folder))

    def checked_table(self, corpus: Corpus, name: str) -> str:
        """The folder of one of a corpus's tables, once it is known to be whole."""
        folder = corpus_path(corpus.id, name)
        if self.table_bytes(folder) != corpus.table_bytes[name]:
            raise self.damaged(folder, "has lost files or bytes")
        return folder

    def read_table(self, corpus: Corpus, name: str) -> Iterator[pa.Table]:
        """A corpus's table, a file at a time, without Spark."""
        folder = self.checked_table(corpus, name)
        for entry in self.table_files(folder):
            with self._reading(f"{folder}/{entry.name}"):
                table = from_parquet(self.storage.read(f"{folder}/{entry.name}"))
            yield table

    def verify(self, manifest: Manifest) -> None:
        """Raise unless the run's models and tables are whole."""
        for record in filter(None, [*manifest.models.values(), manifest.global_model]):
            self.model(manifest, record)
        for name in manifest.corpus.table_bytes:
            self.checked_table(manifest.corpus, name)

    def roll_back(self, to: str | None) -> str:
        """Make a published run live again: by default, the one before the live run."""
        log = self.events()
        if to is None:
            earlier = [run for run in log.published if run < (log.current or "")]
            if not earlier:
                raise InputError(f"'{self.name}' has no earlier run to go back to.")
            to = earlier[-1]
        self.verify(self.manifest(to))
        log.record_rollback(to)
        return to

    def damaged(self, path: str, cause: str) -> InputError:
        return InputError(
            f"The store '{self.name}' is damaged: '{path}' {cause}. Restore it from a backup, go "
            "to a whole run with `sdams rollback`, or build a new store."
        )

    def _read_json(self, path: str) -> object:
        with self._reading(path):
            content = json.loads(self.storage.read(path))
            if content["format"] > FORMAT:
                raise InputError(
                    f"The store '{self.name}' has format {content['format']}, which is newer than "
                    f"this release's format {FORMAT}. Upgrade sdams."
                )
        return content

    @contextmanager
    def _reading(self, path: str) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise self.damaged(path, "is missing") from error
        except (ValueError, KeyError, TypeError, ValidationError) as error:
            raise self.damaged(path, "cannot be parsed") from error


def weights_path(run: str, record: ModelRecord) -> str:
    return f"runs/{run}/models/{record.sha256[:32]}.parquet"


def report_path(run: str) -> str:
    return f"runs/{run}/report.html"


def corpus_path(corpus: str, name: str) -> str:
    return f"corpora/{corpus}/{name}"
