"""One early task that checks the executors, so that a mismatch fails in seconds and is named."""

import json
import re
from collections.abc import Callable

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError

_CURE = "Ship the driver's environment: `sdams pack`, then --archives (see docs/clusters.md)."


def describer(model: str | None, folder: str | None) -> Callable[[], dict[str, str]]:
    """A function that describes the process in which it runs.

    It is nested so that Spark sends its code, and it runs even where this package is missing.
    """

    def describe() -> dict[str, str]:
        import importlib.metadata
        import pathlib
        import sys

        found = {"python": f"{sys.version_info.major}.{sys.version_info.minor}"}
        packages = ["numpy", "scipy", "pyarrow", "pandas", "eldc"]
        for package in packages + (["spacy"] if model else []):
            try:
                found[package] = ".".join(importlib.metadata.version(package).split(".")[:2])
            except ImportError:
                found[package] = "missing"
        try:
            import sdams_spark.parse.model_files

            found["sdams"] = sdams_spark.__version__
            if model:
                found["model"] = sdams_spark.parse.model_files.model_fingerprint(model)
        except Exception:
            found["model" if "sdams" in found else "sdams"] = "missing"
        if folder:
            found["folder"] = "visible" if pathlib.Path(folder).is_dir() else "missing"
        return found

    return describe


def check_executors(spark: SparkSession, model: str | None, uri: str) -> None:
    """Raise unless an executor has the driver's versions, and can see the folder at `uri`."""
    folder = uri.removeprefix("file:") if uri.startswith("file:") else None
    describe = describer(model, folder)
    task = F.udf(lambda _: json.dumps(describe()), "string", useArrow=False)
    try:
        ((answer,),) = spark.range(1, numPartitions=1).select(task("id")).collect()
    except (PySparkException, Py4JJavaError) as error:
        pattern = (
            r"Python in worker has different version.*?driver:? [\d.]*\d|Cannot run program \S+"
        )
        if cause := re.search(pattern, str(error)):
            raise InputError(f"The executors cannot run this job: {cause[0]}. {_CURE}") from error
        raise
    driver, executor = describe(), json.loads(answer)
    if executor.pop("folder", None) == "missing":
        raise InputError(
            f"The executors cannot see '{folder}'. On a cluster, use a URI such as hdfs:// or "
            "s3a://, or a folder that every machine mounts."
        )
    differences = [
        f"{name} is {theirs} there and {driver[name]} here"
        for name, theirs in executor.items()
        if theirs != driver[name]
    ]
    if differences:
        raise InputError(f"The executors differ from the driver: {'; '.join(differences)}. {_CURE}")
