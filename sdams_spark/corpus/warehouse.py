"""The store's Parquet tables, as Spark reads and writes them."""

from dataclasses import dataclass

from pyspark.sql import DataFrame, SparkSession

from sdams_spark.reviews.files import literal
from sdams_spark.store.manifest import Corpus
from sdams_spark.store.store import Store

SCHEMAS = {
    "members": "domain string, key binary, positive boolean, negative boolean",
    "pairs": "domain string, term_a string, term_b string, coherent long, opposite long",
    "words": "domain string, term string, count long",
}


@dataclass(frozen=True)
class Warehouse:
    """Intermediate results are written, not cached: that survives the loss of an executor."""

    spark: SparkSession
    store: Store

    def read(self, schema: str, *folders: str) -> DataFrame:
        if not folders:
            return self.spark.createDataFrame([], schema).limit(0)  # The limit lets plans fold.
        return self.spark.read.schema(schema).parquet(*map(self._pattern, folders))

    def write(self, frame: DataFrame, folder: str) -> DataFrame:
        """Write the frame, and return what was written."""
        frame.write.parquet(self.store.uri(folder), mode="overwrite")
        return self.spark.read.schema(frame.schema).parquet(self._pattern(folder))

    def of_corpus(self, corpus: Corpus | None, name: str) -> DataFrame:
        """One of a corpus's tables; empty if there is no corpus."""
        folders = [self.store.checked_table(corpus, name)] if corpus else []
        return self.read(SCHEMAS[name], *folders)

    def tasks_for(self, reviews: int) -> int:
        """How many tasks to spread Python work over."""
        partitions = self.spark.conf.get("spark.sql.shuffle.partitions") or ""
        return max(1, min(int(partitions) if partitions.isdigit() else 200, reviews // 200))

    def _pattern(self, folder: str) -> str:
        return literal(self.store.uri(folder))
