"""Reads a store, and refuses one that is damaged or too new."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from sdams_spark.common.errors import InputError, SdamsError
from sdams_spark.common.progress import log
from sdams_spark.store.events import EventLog
from sdams_spark.store.manifest import FORMAT, Corpus, Layers, Manifest, ModelRecord
from sdams_spark.store.storage import Entry, Storage
from sdams_spark.store.weights import StoredModel, from_parquet
from sdams_spark.themes.coded_rows import CodedRow

_MARKER = "store.json"
_CODED_ROWS = TypeAdapter(list[CodedRow])


class RemovedError(SdamsError):
    """A run was whole when its reader began, and has been cleaned away since."""


class Store:
    """A folder of runs."""

    def __init__(self, storage: Storage, create: bool = False) -> None:
        self.storage = storage
        self.name = storage.uri.removeprefix("file:")
        self._format: int | None = None
        try:
            sizes = {entry.name: entry.size for entry in storage.entries("")}
            if not sizes.get(_MARKER) and not self.events().ids:
                if not create:
                    raise InputError(f"There is no store at '{self.name}'. `sdams run` makes one.")
                self.upgrade()
                return
        except OSError as error:
            raise InputError(f"'{self.name}' cannot be used as a store: {error}") from error
        with self._reading(_MARKER):
            if content := storage.read(_MARKER):  # It is empty in the middle of an upgrade.
                self._format = self._parse(content)["format"]

    def upgrade(self) -> None:
        """Make earlier releases refuse the store. Call it before writing what they misread."""
        if self._format != FORMAT:
            self.storage.write(_MARKER, json.dumps({"format": FORMAT}).encode())
            if self._format is not None:
                log.warning(
                    "The store '%s' went from format %s to %s, which earlier releases refuse. "
                    "Upgrade every job and service that reads it.",
                    *(self.name, self._format, FORMAT),
                )
            self._format = FORMAT

    def events(self) -> EventLog:
        return EventLog(self.storage)

    def uri(self, path: str) -> str:
        return f"{self.storage.uri}/{path}"

    def manifest(self, run: str | None = None) -> Manifest:
        """The named run, or else the live one."""
        events = self.events()
        if run is not None:
            if run not in events.published:
                raise InputError(
                    f"'{self.name}' has no published run '{run}'. `sdams status` lists them."
                )
            return self.read_manifest(run)
        # A listing is no snapshot, so a run was live only if the next listing agrees.
        while (again := self.events()).head != events.head:
            events = again
        if events.current is None:
            raise InputError(f"'{self.name}' has no published run yet. `sdams run` makes one.")
        try:
            return self.read_manifest(events.current)
        except RemovedError:
            return self.manifest()

    def read_manifest(self, run: str) -> Manifest:
        """Of a run that the log showed as published."""
        path = manifest_path(run)
        with self._reading(path, run):
            return Manifest.model_validate(self._parse(self.storage.read(path)))

    def add_models(
        self, manifest: Manifest, by_domain: Mapping[str, StoredModel], shared: StoredModel | None
    ) -> None:
        """Write models into an unpublished run. Each run has its own copies, so it stands alone."""
        self.storage.delete(f"runs/{manifest.id}/models")  # Those of a build on an earlier base.
        for model in filter(None, {*by_domain.values(), shared}):
            paths = _model_files(manifest.id, model.record)
            for path, content in zip(paths, (model.content, model.themes or b""), strict=False):
                self.storage.write(path, content)
        manifest.models = {name: model.record for name, model in by_domain.items()}
        manifest.global_model = shared.record if shared else None

    def model(self, manifest: Manifest, record: ModelRecord) -> StoredModel:
        files = _model_files(manifest.id, record).items()
        weights, *themes = (self._checked(manifest, path, sha256) for path, sha256 in files)
        return StoredModel(record, weights, *themes)

    def add_coded_rows(self, manifest: Manifest, rows: list[CodedRow]) -> None:
        """Write them into an unpublished run."""
        content = _CODED_ROWS.dump_json(rows, exclude_defaults=True)
        manifest.coded_sha256 = hashlib.sha256(content).hexdigest() if rows else None
        if rows:
            self.storage.write(_coded_path(manifest.id), content)
        else:
            self.storage.delete(_coded_path(manifest.id))  # That of a build on an earlier base.

    def coded_rows(self, manifest: Manifest) -> list[CodedRow]:
        if not (sha256 := manifest.coded_sha256):
            return []
        return _CODED_ROWS.validate_json(self._checked(manifest, _coded_path(manifest.id), sha256))

    def _checked(self, manifest: Manifest, path: str, sha256: str) -> bytes:
        with self._reading(path, manifest.id):
            content = self.storage.read(path)
        if hashlib.sha256(content).hexdigest() != sha256:
            raise self.damaged(path, "does not match its checksum")
        return content

    def names(self, folder: str) -> set[str]:
        return {entry.name for entry in self.storage.entries(folder)}

    def table_bytes(self, folder: str) -> int:
        return sum(entry.size for entry in self._table_files(folder))

    def table_rows(self, folder: str) -> int:
        files = (self.storage.read(f"{folder}/{entry.name}") for entry in self._table_files(folder))
        return sum(pq.read_metadata(pa.BufferReader(content)).num_rows for content in files)

    def _table_files(self, folder: str) -> list[Entry]:
        return [entry for entry in self.storage.entries(folder) if entry.name.endswith(".parquet")]

    def checked_layers(self, name: str, layers: Layers) -> list[str]:
        """The folders of a table's layers, once they are known to be whole."""
        folders = {corpus_path(corpus, name): size for corpus, size in layers.items()}
        for folder, size in folders.items():
            if self.table_bytes(folder) != size:
                raise self.damaged(folder, "has lost files or bytes")
        return list(folders)

    def read_folders(self, folders: Iterable[str]) -> Iterator[pa.Table]:
        """Their Parquet files, one at a time, without Spark."""
        for path in (f"{each}/{file.name}" for each in folders for file in self._table_files(each)):
            with self._reading(path):
                table = from_parquet(self.storage.read(path))
            yield table

    def read_table(self, corpus: Corpus, name: str) -> Iterator[pa.Table]:
        return self.read_folders(self.checked_layers(name, corpus.layers.get(name, {})))

    def verify(self, manifest: Manifest) -> None:
        """Raise unless the run's models and tables are whole."""
        for record in filter(None, [*manifest.models.values(), manifest.global_model]):
            self.model(manifest, record)
        for name, layers in manifest.corpus.layers.items():
            self.checked_layers(name, layers)

    def damaged(self, path: str, cause: str) -> InputError:
        return InputError(
            f"The store '{self.name}' is damaged: '{path}' {cause}. Restore it from a backup, go "
            "to a whole run with `sdams rollback`, or build a new store."
        )

    def _parse(self, content: bytes) -> dict[str, Any]:
        parsed = json.loads(content)
        if parsed["format"] > FORMAT:
            raise InputError(
                f"The store '{self.name}' has format {parsed['format']}, which is newer than "
                f"this release's format {FORMAT}. Upgrade sdams."
            )
        return parsed

    @contextmanager
    def _reading(self, path: str, run: str | None = None) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            if run and run not in self.events().published:
                raise RemovedError(
                    f"`sdams clean` removed run {run} while it was being read. Try again."
                ) from error
            raise self.damaged(path, "is missing") from error
        except (ValueError, KeyError, TypeError) as error:
            raise self.damaged(path, "cannot be parsed") from error


def manifest_path(run: str) -> str:
    return f"runs/{run}/manifest.json"


def _model_files(run: str, record: ModelRecord) -> dict[str, str]:
    """The path and checksum of a model's weights, and then of its themes if it has any."""
    sums = {"parquet": record.sha256, "json": record.themes_sha256}
    return {f"runs/{run}/models/{sha[:32]}.{kind}": sha for kind, sha in sums.items() if sha}


def _coded_path(run: str) -> str:
    return f"runs/{run}/coded.json"


def report_path(run: str) -> str:
    return f"runs/{run}/report.html"


def corpus_path(corpus: str, name: str) -> str:
    return f"corpora/{corpus}/{name}"
