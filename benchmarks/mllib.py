"""The baselines: MLlib over words and bigrams, which `fit` saves for `score`; a bare `copy`."""

import sys

from pyspark.ml import Pipeline, PipelineModel, feature
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.functions import vector_to_array
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.spark.session import start_session


def fit(table: str, model: str) -> None:
    reviews = start_session({}).read.parquet(table).select("text", "label").sample(0.1, 0)
    stages = [
        feature.RegexTokenizer(inputCol="text", outputCol="words", pattern=r"\W+"),
        feature.NGram(inputCol="words", outputCol="bigrams"),
        feature.SQLTransformer(statement="select *, concat(words, bigrams) as terms from __THIS__"),
        feature.HashingTF(inputCol="terms", outputCol="counts"),
        feature.IDF(inputCol="counts", outputCol="tfidf"),
        feature.Normalizer(inputCol="tfidf", outputCol="features"),
        LogisticRegression(maxIter=10, regParam=0.01),
    ]
    Pipeline(stages=stages).fit(reviews).save(model)


def score(reviews: str, model: str, output: str) -> None:
    """Like `sdams score`, it keeps every input column. Unlike it, it is told the schema."""
    rows = _read(reviews)
    scored = PipelineModel.load(model).transform(rows)
    probability = vector_to_array(F.col("probability"))[1].alias("probability")
    scored.select(*rows.columns, "prediction", probability).write.parquet(output)


def copy(reviews: str, output: str) -> None:
    _read(reviews).write.parquet(output)


def _read(reviews: str) -> DataFrame:
    return start_session({}).read.json(reviews, "id long, text string", recursiveFileLookup=True)


if __name__ == "__main__":
    {"fit": fit, "score": score, "copy": copy}[sys.argv[1]](*sys.argv[2:])
