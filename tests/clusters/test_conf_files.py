"""The files in conf/, with as little as can be added to them."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pandas as pd
import pyspark
import pytest

from sdams_spark import api
from tests.clusters import nights
from tests.clusters.jobs import ARCHIVE
from tests.clusters.servers import INSTALLED, KEY, SECRET, SPARK
from tests.corpus.stored import assert_equals_a_plain_python_count
from tests.helpers import ROOT
from tests.operations.processes import BIN, succeed

VALIDATE = [INSTALLED / "kubernetes/bin/kubernetes-validate", "--strict"]


def test_they_name_the_spark_and_hadoop_that_submit():
    (jar,) = SPARK.glob("jars/hadoop-client-api-*.jar")
    text = "".join(file.read_text() for file in ROOT.glob("conf/*.properties"))
    assert set(re.findall(r"hadoop-aws:(\S+)", text)) == {jar.stem.rpartition("-")[2]}
    assert re.findall(r"apache/spark:(\S+)", text) == [pyspark.__version__]


def test_yarn_with_nothing_installed_on_its_machines(new_place, local_first):
    """Spark's jars and the connector are uploaded, and Spark's web page is on."""
    place = new_place("s3", "client")
    call = nights.score(f"{place.uri}/inputs", place.put(local_first, "store"), f"{place.uri}/out")
    options = place.on_yarn(f"{place.servers.hdfs}{ARCHIVE}")
    place.run(*call, options=options, conf={"executor.cores": 4})
    rows = pd.read_parquet(place.get("out"))
    scores = [each.score for each in api.load(local_first).score("kitchen", list(rows["text"]))]
    assert len(rows) == 500 and list(rows["sentiment_score"]) == pytest.approx(scores, abs=1e-9)


def test_s3_in_local_mode_takes_the_credentials_file_that_status_takes(new_place, local_first):
    place = new_place("s3", "client")
    (home := place.gateway / place.name / ".aws").mkdir(parents=True)
    keys = f"[default]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n"
    (home / "credentials").write_text(keys)
    variables = {"HOME": str(home.parent), "AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}

    store, second = place.put(local_first, "store"), f"kitchen={place.uri}/inputs/second"
    call = ["run", "--store", store, "--method=sdams", "--append", "--unlabeled", second]
    options = ["--properties-file", ROOT / "conf/s3.properties"]
    place.run(*call, "--tag=night", options=options, variables=variables)
    environment = {k: v for k, v in (place.variables() | variables).items() if v}
    status = [BIN / "python", "-m", "sdams_spark", "status", "--store", store]
    succeed(*status, "--require-published=night", env=environment, cwd=ROOT)
    assert_equals_a_plain_python_count(place.get("store"), nights.FIRST + nights.SECOND)


def test_the_cron_job_meets_kubernetes_schema():
    assert " passed " in succeed(*VALIDATE, ROOT / "conf/cronjob.yaml").stdout


def test_what_spark_asks_of_kubernetes_meets_its_schemas(new_place, tmp_path):
    """The API server is a stand-in that keeps what it is sent, and runs nothing."""
    objects = []

    class Api(BaseHTTPRequestHandler):
        def do_POST(self):
            objects.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            stored = objects[-1] | {"metadata": objects[-1]["metadata"] | {"uid": "1"}}
            self.send_response(201)
            self.send_header("Content-Length", len(body := json.dumps(stored).encode()))
            self.end_headers()
            self.wfile.write(body)

        do_PATCH = do_POST

    place = new_place("s3", "cluster")
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        options = [f"--master=k8s://http://127.0.0.1:{server.server_port}", "--deploy-mode=cluster"]
        options += ["--properties-file", ROOT / "conf/kubernetes.properties"]
        conf = {
            "kubernetes.file.upload.path": f"{place.uri}/uploads",
            "kubernetes.submission.waitAppCompletion": "false",
        }
        try:
            place.run(*nights.append(place.uri, place.uri), options=options, conf=conf)
        finally:
            server.shutdown()
    assert {each["kind"] for each in objects} >= {"Pod", "ConfigMap", "Service"}
    for each in objects:
        (tmp_path / "object.yaml").write_text(json.dumps(each))
        assert " passed " in succeed(*VALIDATE, tmp_path / "object.yaml").stdout
    uploaded = {file.name for file in place.get("uploads").rglob("*")}
    assert uploaded >= {"run.py", "night.toml", "my themes.csv", "my sheet.csv"}
