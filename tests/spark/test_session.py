import importlib

import pytest

import sdams_spark.spark
from sdams_spark.common.errors import InputError
from sdams_spark.spark.session import _java_options


def test_an_older_spark_is_refused_in_a_sentence(monkeypatch):
    monkeypatch.setattr("pyspark.__version__", "3.5.1+amzn.0")
    with pytest.raises(InputError, match=r"needs Spark 4.0 or later, and this is Spark 3.5.1"):
        importlib.reload(sdams_spark.spark)


def test_our_collector_gives_way_to_any_other(monkeypatch, tmp_path):
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    assert "UseParallelGC" in _java_options({})
    assert "GC" not in _java_options({"spark.driver.extraJavaOptions": "-XX:+UseG1GC"})
    (tmp_path / "spark-defaults.conf").write_text("spark.driver.extraJavaOptions -XX:+UseZGC")
    assert "GC" not in _java_options({})
