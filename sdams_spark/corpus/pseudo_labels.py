"""A domain's pseudo-label counts over all of its reviews. Only their sums reach the driver."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from sdams_spark.common.progress import log
from sdams_spark.corpus.reviews import Reviews
from sdams_spark.learn.pseudo_labels import PseudoLabeler, Tally
from sdams_spark.text.batching import batches
from sdams_spark.text.boilerplate import without_boilerplate
from sdams_spark.text.terms.vocabulary import Vocabulary

_SCHEMA = "term long, " + ", ".join(f"{name} double" for name in Tally._fields)


def tally_corpus(
    reviews: Reviews,
    boilerplate: Mapping[str, Sequence[str]],
    name: str,
    vocabulary: Vocabulary,
    labeler: PseudoLabeler,
) -> Tally:
    """The counts for the model of that name. `boilerplate` has each domain's sentences to skip."""
    domain, language, sizes = reviews.corpus.parts[name]
    sentences = boilerplate[domain]

    def tally_task(parts: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        sums = np.zeros((len(Tally._fields), len(vocabulary)))
        for texts in (texts for part in parts for texts in batches(part["text"])):
            sums += labeler.tally(vocabulary.encode(without_boilerplate(texts, sentences)))
        used = np.flatnonzero(sums.any(axis=0))
        yield pa.record_batch([used, *sums[:, used]], ["term", *Tally._fields])

    log.info("Reading all %s reviews of %s", f"{sizes.reviews:,}", name)
    own = reviews.members.where((F.col("domain") == domain) & (F.col("language") == language))
    by_task = reviews.with_texts(own, sizes.reviews).select("text").mapInArrow(tally_task, _SCHEMA)
    totals = by_task.groupBy("term").agg(*(F.sum(name).alias(name) for name in Tally._fields))
    table, sums = totals.toArrow(), np.zeros((len(Tally._fields), len(vocabulary)))
    # Rounded, so that the order in which the tasks were added up leaves no trace in the model.
    sums[:, table["term"].to_numpy()] = np.round([table[name] for name in Tally._fields], 4)
    return Tally(*sums)
