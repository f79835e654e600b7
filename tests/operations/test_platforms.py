"""The same job through spark-submit, on a standalone cluster, and over Spark Connect."""

import json
import os
import subprocess
import sys
import tarfile
from contextlib import ExitStack

import pyarrow.parquet as pq
import pytest

from sdams_spark import api
from tests.corpus.stored import stored_counts
from tests.helpers import ROOT, sample_inputs, write_jsonl
from tests.operations.processes import (
    BIN,
    free_port,
    is_listening,
    kill,
    started,
    succeed,
    wait_for,
)

LOOPBACK = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}
SAVING_TWICE = """
import sys
from pyspark.sql import SparkSession
from sdams_spark.api import load
from sdams_spark.ml import Sdams, SdamsModel

SparkSession.builder.getOrCreate()
for stage in (Sdams(), SdamsModel(load(sys.argv[1]))):
    for column in ("first", "second"):
        stage.setTextCol(column).write().overwrite().save(f"{sys.argv[2]}/stage")
    assert type(stage).load(f"{sys.argv[2]}/stage").getTextCol() == "second"
"""


def assert_same_run(store, trained):
    def weights(store):
        table = api.load(store).lexicon("kitchen").to_pandas().set_index(["term", "negated"])
        return table["weight"].to_dict()

    assert stored_counts(store) == stored_counts(trained)
    assert weights(store) == pytest.approx(weights(trained), abs=1e-3)


def assert_scored(output, trained):
    (row,) = pq.read_table(output).to_pylist()
    assert row["sentiment_score"] == pytest.approx(
        api.load(trained).score("kitchen", ["Hot"])[0].score, abs=1e-3
    )


def test_submit_works_from_any_folder(trained, tmp_path):
    write_jsonl(tmp_path / "new reviews.jsonl", [{"text": "Hot"}])
    config = f'store = {json.dumps(str(trained))}\ninput = ["kitchen=new reviews.jsonl"]'
    (tmp_path / "job.toml").write_text(config)
    command = [
        ROOT / "submit.sh",
        "--master=local[1]",
        "--name",
        "a job",
        "score",
        "--config",
        "job.toml",
    ]
    done = succeed(
        *command,
        "--output",
        "out",
        cwd=tmp_path,
        env=os.environ | {"PYSPARK_DRIVER_PYTHON": sys.executable},
    )
    assert "Wrote 1 rows" in done.stdout and "INFO" not in done.stdout
    assert "WARN" not in done.stdout + done.stderr
    assert_scored(tmp_path / "out", trained)
    assert subprocess.run([ROOT / "submit.sh", "nothing"], capture_output=True).returncode == 2


def test_no_job_hides_a_module_of_pythons():
    assert not {job.stem for job in ROOT.glob("jobs/*.py")} & sys.stdlib_module_names


@pytest.mark.slow
def test_a_standalone_cluster_that_loses_a_worker(trained, tmp_path):
    archive, store, port = tmp_path / "environment.tar.gz", tmp_path / "store", free_port()
    succeed(BIN / "sdams", "pack", "--output", archive)
    with tarfile.open(archive) as files:
        assert not [
            name
            for name in files.getnames()
            if "sdams_spark" in name and name.endswith((".py", ".pth"))
        ]

    def daemon(kind, *arguments):
        command = [BIN / "spark-class", f"org.apache.spark.deploy.{kind}", "--host", "127.0.0.1"]
        return stack.enter_context(
            started(
                *command, "--webui-port", free_port(), *arguments, cwd=tmp_path, env=environment
            )
        )

    url = f"spark://127.0.0.1:{port}"
    environment = LOOPBACK | {
        "PYSPARK_DRIVER_PYTHON": sys.executable,
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
    }
    with ExitStack() as stack:
        master = daemon("master.Master", "--port", port)
        wait_for(lambda: is_listening(port), master)
        workers = [
            daemon("worker.Worker", "-c", 1, "-m", "2g", "-d", tmp_path / f"worker{n}", url)
            for n in (0, 1)
        ]
        submit = [ROOT / "submit.sh", "--master", url, "--archives", f"{archive}#environment"]
        submit += ["--properties-file", ROOT / "conf/standalone.properties"]
        for setting in (
            "executor.cores=1",
            "executor.memory=1g",
            "sql.shuffle.partitions=4",
            "ui.enabled=false",
            "driver.host=127.0.0.1",
        ):
            submit += ["--conf", f"spark.{setting}"]
        job = stack.enter_context(
            started(
                *submit,
                "run",
                "--store",
                store,
                *sample_inputs(tmp_path),
                cwd=tmp_path,
                env=environment,
            )
        )
        wait_for(
            lambda: list(store.glob("annotations/*/*/_temporary/0/_temporary")), job, seconds=900
        )
        pythons = [
            child for child in workers[0].children(recursive=True) if "python" in child.name()
        ]
        assert pythons and all(
            str(tmp_path) in each.cwd() and str(ROOT) not in each.exe() for each in pythons
        )
        kill(workers[0])
        assert job.wait() == 0
    assert_same_run(store, trained)


@pytest.mark.slow
def test_spark_connect(trained, tmp_path):
    port, store = free_port(), tmp_path / "store"
    server = [
        BIN / "spark-submit",
        "--class",
        "org.apache.spark.sql.connect.service.SparkConnectServer",
    ]
    server += [
        "--properties-file",
        ROOT / "conf/local.properties",
        "--conf",
        "spark.sql.shuffle.partitions=2",
    ]
    server += [
        "--conf",
        "spark.connect.grpc.binding.address=127.0.0.1",
        "--conf",
        f"spark.connect.grpc.binding.port={port}",
    ]
    pythons = dict.fromkeys(("PYSPARK_PYTHON", "PYSPARK_DRIVER_PYTHON"), sys.executable)
    with started(*server, "spark-internal", cwd=tmp_path, env=LOOPBACK | pythons) as process:
        wait_for(lambda: is_listening(port), process)
        client = os.environ | {"SPARK_REMOTE": f"sc://127.0.0.1:{port}", "JAVA_HOME": str(tmp_path)}
        succeed(
            BIN / "sdams",
            "run",
            "--verbose",
            "--store",
            store,
            *sample_inputs(tmp_path),
            env=client,
        )
        new = f"--input=kitchen={write_jsonl(tmp_path / 'new.jsonl', [{'text': 'Hot'}])}"
        succeed(
            BIN / "sdams",
            "score",
            "--verbose",
            "--store",
            store,
            new,
            "--output",
            tmp_path / "out",
            env=client,
        )
        succeed(sys.executable, "-c", SAVING_TWICE, store, tmp_path, env=client)
    assert_same_run(store, trained)
    assert_scored(tmp_path / "out", trained)
