import os
import subprocess
import sys

import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import SQLTransformer
from scipy.special import expit, logit

from sdams_spark import api
from sdams_spark.ml import Sdams, SdamsModel
from tests.helpers import open_store, sample_rows, write_jsonl

TEXTS = ["A gripping, witty story.", "Not good at all<br/>and dull", None]


def test_a_pipeline_fits_saves_loads_and_streams(spark, tmp_path):
    rows = sample_rows("books", 60) + sample_rows("films", 60, labeled=False)
    frame = spark.createDataFrame(rows, "domain string, text string, rating int")
    renaming = SQLTransformer(statement="select domain, text as words, rating from __THIS__")
    before = spark.conf.getAll
    Pipeline(stages=[renaming, Sdams(textCol="words", method="sdams")]).save(str(tmp_path / "plan"))
    fitted = Pipeline.load(str(tmp_path / "plan")).fit(frame)
    assert spark.conf.getAll == before
    fitted.save(str(tmp_path / "model"))
    loaded = PipelineModel.load(str(tmp_path / "model"))

    write_jsonl(tmp_path / "stream/a.jsonl", [{"domain": "Films", "text": text} for text in TEXTS])
    stream = loaded.transform(spark.readStream.json(str(tmp_path / "stream"), frame.schema))
    writer = stream.writeStream.format("memory").queryName("scored").trigger(availableNow=True)
    writer.start(checkpointLocation=str(tmp_path / "checkpoint")).awaitTermination()
    expected = [each and each.score for each in fitted.stages[-1].models.score("films", TEXTS)]
    assert [row.sentiment_score for row in spark.table("scored").collect()] == expected
    assert expected[0] > 0 > expected[1]


def test_the_spark_model_agrees_with_a_plain_process_that_has_no_java(spark, trained):
    program = (
        "import sys; from sdams_spark.api import load;"
        f"print([each and each.score for each in load({str(trained)!r}).score('films', {TEXTS})]);"
        "assert not {'pyspark', 'spacy'} & set(sys.modules)"
    )
    environment = {key: os.environ[key] for key in os.environ if key not in ("PATH", "JAVA_HOME")}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    frame = spark.createDataFrame([(text,) for text in TEXTS], "text string")
    scored = SdamsModel(api.load(trained), domain="films").transform(frame).collect()
    assert printed.strip() == str([row.sentiment_score for row in scored])


def test_the_estimated_mix_shifts_the_log_odds(trained):
    share = open_store(trained).manifest().models["films"].positive_share
    (even,) = api.load(trained).score("films", TEXTS[:1])
    (shifted,) = api.load(trained, settings={"score.decision": "estimated-mix"}).score(
        "films", TEXTS[:1]
    )
    assert shifted.probability == pytest.approx(expit(logit(even.probability) + logit(share)))


def test_mistakes_are_named(trained, tmp_path):
    with pytest.raises(api.InputError, match="no store"):
        api.load(tmp_path)
    with pytest.raises(api.InputError, match="no model for 'cars', only for 'books'"):
        api.load(trained).score("cars", ["Fast"])
    with pytest.raises(TypeError, match="list"):
        api.load(trained).score("books", "one string")
