"""The baseline: spaCy as it comes, on whole reviews in mapInArrow. It only counts the tokens."""

import sys
from collections.abc import Iterator

import pyarrow as pa

from sdams_spark.spark.session import start_session


def main(*files: str) -> None:
    def parse(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        import spacy

        nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
        for batch in stream:
            yield pa.record_batch(
                {"tokens": [len(doc) for doc in nlp.pipe(batch["text"].to_pylist())]}
            )

    spark = start_session({})
    reviews = spark.read.json(list(files), "text string").repartition(
        spark.sparkContext.defaultParallelism
    )
    print(reviews.mapInArrow(parse, "tokens long").groupBy().sum().first())


if __name__ == "__main__":
    main(*sys.argv[1:])
