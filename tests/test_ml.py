import pytest
from pyspark.ml import Pipeline
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder

from sdams_spark import api, ml
from sdams_spark.ml import Sdams, SdamsModel
from tests.helpers import open_store, sample_rows


def test_every_param_has_a_getter_and_a_setter(trained):
    for stage in (Sdams(), SdamsModel(api.load(trained))):
        for param in stage.params:
            name = param.name[0].upper() + param.name[1:]
            value = {"seed": 1} if name == "Settings" else f"my {name}"
            assert getattr(stage, f"set{name}")(value) is stage
            assert getattr(stage, f"get{name}")() == stage.getOrDefault(param) == value


def cross_validate(spark, estimator, stage):
    rows = [(row["text"], float(row["rating"] > 3), "books") for row in sample_rows("books", 80)]
    frame = spark.createDataFrame(rows, "text string, label double, domain string")
    grid = ParamGridBuilder().addGrid(stage.method, ["source-only"]).build()
    evaluator = BinaryClassificationEvaluator(rawPredictionCol="sentiment_score")
    tuner = CrossValidator(estimator=estimator, estimatorParamMaps=grid, evaluator=evaluator)
    return tuner.setNumFolds(2).fit(frame)


def test_a_pipelines_folds_are_fitted_aside(spark, trained, tmp_path, monkeypatch):
    stores = []

    def fit(dataset, store, settings):
        stores.append(store)
        return api.load(trained)

    monkeypatch.setattr(ml, "fit", fit)
    stage = Sdams(store=str(tmp_path))
    cross_validate(spark, Pipeline(stages=[stage]), stage)
    assert len(set(stores)) == 3 and stores[-1] == str(tmp_path)


@pytest.mark.slow
def test_a_cross_validator_publishes_only_its_final_model(spark, tmp_path):
    stage = Sdams(store=str(tmp_path), settings={"graph": False})
    tuned = cross_validate(spark, stage, stage)
    assert tuned.avgMetrics[0] > 0.6
    assert open_store(tmp_path).events().ids == [tuned.bestModel.models.run]
    assert not list(tmp_path.glob("trial-*"))
