"""The baseline: MLlib over words and bigrams. `fit` saves it, and `score` applies it."""

import sys

from pyspark.ml import Pipeline, PipelineModel, feature
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.functions import vector_to_array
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
    """Like `sdams score`, it is not told the schema, and it keeps every input column."""
    rows = start_session({}).read.json(reviews, recursiveFileLookup=True)
    scored = PipelineModel.load(model).transform(rows)
    probability = vector_to_array(F.col("probability"))[1].alias("probability")
    scored.select(*rows.columns, "prediction", probability).write.parquet(output)


if __name__ == "__main__":
    {"fit": fit, "score": score}[sys.argv[1]](*sys.argv[2:])
