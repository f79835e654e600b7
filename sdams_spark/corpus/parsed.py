"""The pool of parsed reviews, which all runs share: key, text, relations.

It grows in chunks. A chunk counts once its marker exists, whether or not its run was published,
so a killed parse resumes where it stopped. Overlapping runs may parse a review twice.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from math import ceil

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.progress import log
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.settings.parse import ParseSettings
from sdams_spark.store.events import ID_PATTERN
from sdams_spark.text import grammar
from sdams_spark.text.features import batches
from sdams_spark.text.model_files import model_fingerprint

FOLDER = "parsed"
_SCHEMA = (
    "key binary, text string, "
    "relations array<struct<term_a: string, term_b: string, coherent: boolean>>"
)
_DONE = ".done"


def parser_id(settings: ParseSettings) -> str:
    """Changes whenever the same text could give other relations."""
    spacy_series = version("spacy").rpartition(".")[0]
    parts = (model_fingerprint(settings.model), spacy_series, grammar.RULES_VERSION, settings.full)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


class ParsedReviews:
    """The chunks that were whole when this was made, and those added through it."""

    def __init__(self, tables: Warehouse) -> None:
        self._tables = tables
        self._storage = tables.store.storage
        names = [entry.name for entry in self._storage.entries(FOLDER)]
        self.folders = [name for name in names if re.fullmatch(rf"{ID_PATTERN}-\d+-\w+", name)]
        self.chunks = [name for name in self.folders if name + _DONE in names]

    def chunks_by(self, parser: str) -> list[str]:
        return [chunk for chunk in self.chunks if chunk.endswith(parser)]

    def read(self, parser: str = "") -> DataFrame:
        """The reviews that one parser has seen, or by default that any has. Keys may repeat."""
        return self._tables.read(_SCHEMA, *(f"{FOLDER}/{c}" for c in self.chunks_by(parser)))

    def lookup(self, wanted: DataFrame, column: str, parser: str = "") -> DataFrame:
        """`wanted` with `text` or `relations` for each of its keys that the pool has."""
        found = self.read(parser).select("key", column).join(wanted, "key", "left_semi")
        parses = {re.sub(r"-\d+(-\w+)$", r"\1", chunk) for chunk in self.chunks_by(parser)}
        if len(parses) > 1:  # Within one run's parse, no key repeats.
            found = found.dropDuplicates(["key"])
        return found.join(wanted, "key", "inner")

    def add(self, rows: DataFrame, run: str, parser: str) -> None:
        number = sum(folder.startswith(run) for folder in self.folders)
        chunk = f"{run}-{number}-{parser}"
        self._tables.write(rows, f"{FOLDER}/{chunk}")
        self.mark([chunk])
        self.folders.append(chunk)
        self.chunks.append(chunk)

    def mark(self, chunks: Sequence[str]) -> None:
        for chunk in chunks:
            self._storage.write(f"{FOLDER}/{chunk}{_DONE}", b"")

    def unmark(self, chunks: Sequence[str]) -> None:
        for chunk in chunks:
            self._storage.delete(f"{FOLDER}/{chunk}{_DONE}")


def parse_in_chunks(
    tables: Warehouse, texts: DataFrame, total: int, settings: ParseSettings, size: int, work: str
) -> Iterator[DataFrame]:
    """Parse (key, text) rows, about `size` at a time. The caller writes each chunk."""
    count = ceil(total / size)
    tasks = tables.tasks_for(total // count)
    if count > 1:
        numbered = texts.withColumn("chunk", F.pmod(F.xxhash64("key"), F.lit(count)))
        folder = f"{work}/to_parse"
        numbered.write.parquet(tables.store.uri(folder), "overwrite", partitionBy="chunk")
        names = [entry.name for entry in tables.store.storage.entries(folder)]
        staged = [f"{folder}/{name}" for name in names if name.startswith("chunk=")]
        parts = [tables.read("key binary, text string", each) for each in staged]
    else:
        parts = [texts]

    def parse(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from sdams_spark.text.parse import extract_relations  # The driver has no need of spaCy.

        for batch in stream:
            for part in batches(batch):
                yield part.append_column("relations", extract_relations(part["text"], settings))

    for number, part in enumerate(parts, 1):
        # Spreading by key keeps tasks even, whichever domain or file the reviews came from.
        yield part.repartition(tasks, "key").mapInArrow(parse, _SCHEMA)
        log.info("Parsed chunk %d of %d", number, len(parts))
