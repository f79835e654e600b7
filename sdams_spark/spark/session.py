"""Starts Spark for the command line. Library calls use their caller's session instead."""

import logging
import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkRuntimeError
from pyspark.sql import SparkSession

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import Progress

_LOG_CONFIG = Path(__file__).with_name("log4j2.properties")
_JAVA_CURE = (
    "Spark needs Java 17 or later: install it and set JAVA_HOME, "
    "or run `conda install -c conda-forge openjdk=17`."
)
_PARTITIONS = "spark.sql.shuffle.partitions"
_PROPERTIES = {
    "spark.python.sql.dataFrameDebugging.enabled": "false",  # It triples the cost of planning.
    "spark.sql.optimizer.windowGroupLimitThreshold": "1000000",  # Each task prunes to our limits.
    "spark.sql.caseSensitive": "true",  # JSON keys may differ by case alone.
    "spark.sql.legacy.parquet.nanosAsLong": "true",  # Or pandas' timestamps are refused.
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    # A batch of the longest reviews must still be small.
    "spark.sql.execution.arrow.maxBytesPerBatch": "64m",
    "spark.sql.parquet.columnarReaderBatchSize": "1024",
}
_LATER_JIT = (
    "-XX:Tier4InvocationThreshold=100000 -XX:Tier4MinInvocationThreshold=12000 "
    "-XX:Tier4CompileThreshold=300000 -XX:Tier4BackEdgeThreshold=400000"
)
"""Optimising Spark's planner takes more time than it saves. Loops over rows still qualify."""
_CLASSES = Path(sys.prefix, "spark-classes.jsa")
"""scripts/setup.sh makes it, and Java starts seconds sooner. Another Java or Spark ignores it."""
_ARCHIVED_CLASSES = f'"-XX:SharedArchiveFile={_CLASSES}" -Xlog:cds*=off' * _CLASSES.exists()
_LOCAL = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.memory": "4g",
    "spark.sql.files.maxPartitionBytes": "32m",  # So that no core idles through a long last task.
    # Python workers keep freed memory for the next batch, and spare themselves its page faults.
    "spark.executorEnv.MALLOC_MMAP_THRESHOLD_": str(2**25),
    "spark.executorEnv.MALLOC_TRIM_THRESHOLD_": str(2**28),
    "spark.executorEnv.MIMALLOC_PURGE_DELAY": "10000",
}


def shuffle_partitions(spark: SparkSession) -> int:
    """The session's number, or Spark's default where the setting is a word such as "auto"."""
    partitions = spark.conf.get(_PARTITIONS) or ""
    return int(partitions) if partitions.isdigit() else 200


def start_session(
    properties: Mapping[str, Any], if_local: Mapping[str, str] | None = None
) -> SparkSession:
    """Join spark-submit's session or the Connect server in SPARK_REMOTE, or else start one."""
    is_submitted = "PYSPARK_GATEWAY_PORT" in os.environ
    is_remote = "SPARK_REMOTE" in os.environ or "spark.remote" in properties
    if not is_submitted and not is_remote:
        _find_java()
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        if str(properties.get("spark.master", "local")).startswith("local"):
            os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
            java = {"spark.driver.defaultJavaOptions": _java_options(properties)}
            properties = {**_LOCAL, **java, **(if_local or {}), **properties}
    try:
        builder = SparkSession.builder.appName("sdams")
        with _without_javas_notice():
            spark = builder.config(map=_PROPERTIES | dict(properties)).getOrCreate()
    except PySparkRuntimeError as error:
        if error.getCondition() != "JAVA_GATEWAY_EXITED":
            raise
        raise InputError(f"Java stopped before Spark had started. {_JAVA_CURE}") from error
    is_local = str(spark.conf.get("spark.master", "")).startswith("local")
    if is_local and spark.conf.get(_PARTITIONS, None) is None:
        spark.conf.set(_PARTITIONS, 2 * (os.cpu_count() or 1))  # Spark's 200 suit a cluster.
    if not is_remote:
        Progress.running_share = partial(_running_share, spark)
    return spark


def _java_options(properties: Mapping[str, Any]) -> str:
    """Java refuses to start with two collectors, so ours gives way to any that the site names."""
    site = Path(os.environ.get("SPARK_CONF_DIR") or Path(os.environ.get("SPARK_HOME", "/"), "conf"))
    files = (site / name for name in ("spark-defaults.conf", "spark-env.sh", "java-opts"))
    said = [properties, os.environ, *(file.read_bytes() for file in files if file.is_file())]
    collector = "" if re.search(r"-XX:\+Use\w+GC\b", repr(said)) else "-XX:+UseParallelGC"
    logs = f"-Dlog4j2.configurationFile={_LOG_CONFIG.as_uri()}"
    return f"{collector} {_LATER_JIT} {_ARCHIVED_CLASSES} {logs}"


@contextmanager
def _without_javas_notice() -> Iterator[None]:
    """Java warns of a module that Spark asks for, and has no option to stop it.

    A Java that starts in here inherits a standard error from which that line is dropped.
    """
    reader, writer = os.pipe()
    original = os.dup(2)

    def relay(target: int) -> None:
        with os.fdopen(reader, "rb") as lines, os.fdopen(target, "wb", buffering=0) as out:
            out.writelines(line for line in lines if b"Using incubator modules" not in line)

    threading.Thread(target=relay, args=[os.dup(2)], daemon=True).start()
    os.dup2(writer, 2)
    os.close(writer)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)


def _running_share(spark: SparkSession) -> float:
    """Only a classic session has a tracker. Over Connect, a bar moves as each action ends."""
    tracker = spark.sparkContext.statusTracker()
    try:
        stages = list(filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())))
    except Py4JError:  # Java has gone, which the job's own thread reports.
        return 0.0
    return sum(s.numCompletedTasks for s in stages) / max(sum(s.numTasks for s in stages), 1)


def _find_java() -> None:
    # conda's Java is only on the PATH once its environment is activated.
    bundled = Path(sys.prefix, "lib", "jvm")
    if bundled.is_dir():
        os.environ["JAVA_HOME"] = str(bundled)
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=home and Path(home, "bin")):
        raise InputError(f"No Java was found in {home or 'the PATH'}. {_JAVA_CURE}")


def cancel_jobs_on_interrupt(spark: SparkSession) -> None:
    """Replaces pyspark's handler, which calls Java on the connection that it has interrupted."""

    def stop(number: int, frame: FrameType | None) -> None:
        logging.disable()  # py4j logs a trace for each call that is cut short.
        threading.Thread(target=spark.sparkContext.cancelAllJobs, daemon=True).start()
        raise KeyboardInterrupt

    if hasattr(spark, "_jvm") and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, stop)
