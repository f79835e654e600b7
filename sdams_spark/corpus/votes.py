"""A domain's pseudo-label counts over all its stored reviews. Only their sums reach the driver."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from sdams_spark.common.progress import log
from sdams_spark.corpus.pools import texts_of_model
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.pseudo_labels import PseudoLabeler, Tally
from sdams_spark.store.manifest import Corpus
from sdams_spark.text.batching import batches
from sdams_spark.text.terms.vocabulary import Vocabulary

_SCHEMA = "term long, " + ", ".join(f"{name} double" for name in Tally._fields)


def tally_corpus(
    warehouse: Warehouse, corpus: Corpus, name: str, vocabulary: Vocabulary, labeler: PseudoLabeler
) -> Tally:
    def tally_task(parts: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        sums = np.zeros((len(Tally._fields), len(vocabulary)))
        for texts in (texts for part in parts for texts in batches(part["text"])):
            sums += labeler.tally(vocabulary.encode(texts))
        used = np.flatnonzero(sums.any(axis=0))
        yield pa.record_batch([used, *sums[:, used]], ["term", *Tally._fields])

    log.info("Reading all %s reviews of %s", f"{corpus.parts[name].sizes.reviews:,}", name)
    by_task = texts_of_model(warehouse, corpus, name).mapInArrow(tally_task, _SCHEMA)
    totals = by_task.groupBy("term").agg(*(F.sum(name).alias(name) for name in Tally._fields))
    table, sums = totals.toArrow(), np.zeros((len(Tally._fields), len(vocabulary)))
    # Rounded, so that the order in which the tasks were added up leaves no trace in the model.
    sums[:, table["term"].to_numpy()] = np.round([table[name] for name in Tally._fields], 4)
    return Tally(*sums)
