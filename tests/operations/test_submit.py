"""What submit.sh hands to spark-submit, seen by a stand-in that prints its call."""

import json
import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.helpers import ROOT

CLUSTER = "spark.master yarn\nspark.submit.deployMode=cluster\n"
G1 = "-XX:+UseG1GC"
URL = "json://127.0.0.1/s3cret"
STAND_IN = """
import glob, json, os, sys
private = glob.glob(os.environ["TMPDIR"] + "/sdams-notify-*")
files = {path: [open(path).read(), os.stat(path).st_mode & 0o777] for path in private}
print(json.dumps([sys.argv[1:], dict(os.environ), files]))
"""


@dataclass
class Call:
    words: list
    environment: dict
    private_files: dict

    def values(self, flag):
        return [
            value for name, value in zip(self.words, self.words[1:], strict=False) if name == flag
        ]

    @property
    def conf(self):
        return dict(setting.split("=", 1) for setting in self.values("--conf"))


@pytest.fixture
def submit(tmp_path):
    fake = tmp_path / "spark/bin/spark-submit"
    fake.parent.mkdir(parents=True)
    (tmp_path / "spark/conf").mkdir()
    fake.write_text(f"#!{sys.executable}\n{STAND_IN}")
    fake.chmod(0o755)
    (tmp_path / "job.toml").write_text("")
    base = {key: os.environ[key] for key in ("PATH", "JAVA_HOME") if key in os.environ}
    base |= {"SPARK_HOME": str(tmp_path / "spark"), "XDG_CACHE_HOME": str(tmp_path)}
    base["TMPDIR"] = str(tmp_path)

    def run(*options, files=(), job=(), name="run", **variables):
        for path, text in dict(files).items():
            (tmp_path / path).write_text(text)
        command = [ROOT / "submit.sh", *options, name, "--config=job.toml", *job]
        environment = base | {"PYSPARK_DRIVER_PYTHON": sys.executable} | variables
        return Call(*json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment)))

    return run


@pytest.mark.parametrize(
    ("options", "given"),
    [
        (["--master", "yarn", "--deploy-mode=cluster"], {}),
        (["-c", "spark.master=yarn", "--conf=spark.submit.deployMode=cluster"], {}),
        (["--properties-file", "own"], {"files": {"own": CLUSTER}}),
        (
            ["--extra-properties-file=a", "--extra-properties-file=b", "--properties-file=a"],
            {"files": {"a": "spark.submit.deployMode client", "b": CLUSTER}},
        ),
        ([], {"files": {"spark/conf/spark-defaults.conf": CLUSTER}}),
        ([], {"files": {"spark-defaults.conf": CLUSTER}, "SPARK_CONF_DIR": "."}),
        ([], {"files": {"spark/conf/spark-env.sh": "MASTER=yarn\nDEPLOY_MODE=cluster"}}),
        ([], {"MASTER": "yarn", "DEPLOY_MODE": "cluster"}),
    ],
)
def test_a_remote_driver_gets_its_config_and_nothing_of_this_machine(
    submit, tmp_path, options, given
):
    call = submit(*options, **given)
    assert call.values("--files") == [(tmp_path / "job.toml").as_uri()]
    assert call.words[-3:] == [str(ROOT / "jobs/run.py"), "--config", "job.toml"]
    assert set(call.conf) <= {"spark.submit.deployMode"}
    assert not {"PYSPARK_DRIVER_PYTHON", "PYSPARK_PYTHON", "SPARK_LOCAL_IP"} & set(call.environment)


@pytest.mark.parametrize("variables", [{"MASTER": "yarn"}, {"SPARK_REMOTE": "sc://127.0.0.1:1"}])
def test_a_cluster_named_in_the_environment_is_not_run_locally(submit, variables):
    call = submit(**variables)
    assert not {"spark.master", "spark.driver.host"} & set(call.conf)
    assert call.conf["spark.pyspark.driver.python"] == sys.executable


def test_a_flag_overrules_the_site_whose_settings_overrule_ours(submit):
    site = CLUSTER + "# spark.ui.enabled \\\n  spark.driver.memory : 9g"
    call = submit(
        "--master=local[2]", "--deploy-mode=client", files={"spark/conf/spark-defaults.conf": site}
    )
    assert not {"spark.master", "spark.driver.memory"} & set(call.conf)
    assert call.conf["spark.driver.host"] == "127.0.0.1" and not call.values("--files")
    assert "100000 -XX:Tier4Min" in call.conf["spark.driver.extraJavaOptions"]


def test_the_users_files_are_shipped_however_they_are_named(submit):
    config = 'themes = "./t.csv"\ncoded = ["./c.csv", "hdfs:///d.csv"]\nwords = "overruled.csv"'
    files = {"job.toml": config} | dict.fromkeys(["w.csv", "t.csv", "c.csv", "overruled.csv"], "")
    for job in (["--words", "./w.csv"], ["--words=./w.csv"], ["--set", "words=./w.csv"]):
        call = submit("--deploy-mode=cluster", files=files, job=job)
        shipped = [uri.rpartition("/")[2] for uri in call.values("--files")[0].split(",")]
        assert shipped == ["job.toml", "w.csv", "t.csv", "c.csv"]
        assert call.values("--set")[-2:] == ['themes="t.csv"', 'coded=["c.csv", "hdfs:///d.csv"]']
        assert call.values("--words") == ["w.csv"] or call.values("--set")[0] == 'words="w.csv"'


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({"job": ["--output", "page"]}, "the output 'page' would be lost"),
        ({"files": {"job.toml": 'store = "store"'}}, "the store 'store' would be lost"),
        (
            {
                "files": {"a.csv": "", "spark/a.csv": ""},
                "job": ["--coded=a.csv", "--coded=spark/a.csv"],
            },
            "Two files to ship are named 'a.csv'",
        ),
    ],
)
def test_what_a_remote_driver_would_lose_is_refused(submit, capfd, given, error):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        submit("--deploy-mode=cluster", **given)
    assert failure.value.returncode == 2 and error in capfd.readouterr().err


def test_aws_variables_name_the_connectors_server_unless_the_caller_does(submit):
    s3a, variables = "spark.hadoop.fs.s3a", {"AWS_ENDPOINT_URL_S3": "http://localhost:1"}
    assert not [key for key in submit(AWS_REGION="north").conf if key.startswith(s3a)]
    call = submit(f"--conf={s3a}.endpoint.region=south", AWS_REGION="north", **variables)
    assert [each for each in call.values("--conf") if each.startswith(s3a)] == [
        f"{s3a}.endpoint=http://localhost:1",
        f"{s3a}.path.style.access=true",
        f"{s3a}.endpoint.region=south",
    ]


@pytest.mark.parametrize(
    ("options", "given"),
    [
        ([], {}),
        (["--driver-java-options", G1], {}),
        ([], {"files": {"spark/conf/spark-defaults.conf": f"spark.driver.extraJavaOptions {G1}"}}),
        ([], {"files": {"spark/conf/spark-env.sh": f"SPARK_SUBMIT_OPTS={G1}"}}),
        ([], {"JAVA_TOOL_OPTIONS": G1}),
    ],
)
def test_our_collector_gives_way_to_any_other(submit, options, given):
    ours = submit(*options, **given).conf["spark.driver.defaultJavaOptions"]
    assert ("UseParallelGC" in ours) == (not options and not given)


def test_the_sites_defaults_and_files_are_kept(submit, tmp_path):
    site = "spark.files hdfs\\:///a.xml,\\\n   b.xml\nspark.submit.pyFiles site.zip"
    files = {"spark/conf/spark-defaults.conf": site, "own": CLUSTER}
    call = submit("--properties-file", "own", files=files)
    assert "--load-spark-defaults" in call.words
    assert call.values("--files") == [f"{(tmp_path / 'job.toml').as_uri()},hdfs:///a.xml,b.xml"]
    package, theirs = call.values("--py-files")[0].split(",")
    assert theirs == "site.zip"
    assert "sdams_spark/spark/log4j2.properties" in zipfile.ZipFile(package).namelist()
    assert submit("--py-files=a.py", "--py-files", "b.py").values("--py-files") == [
        f"{package},a.py,b.py"
    ]


@pytest.mark.parametrize(
    ("mode", "given"),
    [
        ("client", {"job": ["--notify", URL]}),
        ("client", {"job": [f'--set=alerts.notify=["{URL}"]']}),
        ("cluster", {"job": [f"--notify={URL}"]}),
        ("cluster", {"job": ["--notify", "@urls"], "files": {"urls": URL}}),
        ("cluster", {"SDAMS_NOTIFY": URL}),
    ],
)
def test_a_url_reaches_the_driver_in_a_private_file_that_then_goes(submit, mode, given):
    call = submit("--master=yarn", f"--deploy-mode={mode}", name="alerts", **given)
    ((path, content),) = call.private_files.items()
    assert content == [f"{URL}\n", 0o600] and not Path(path).exists()
    assert "s3cret" not in str(call.words)
    if mode == "cluster":
        assert f"file://{path}" in call.values("--files")[0].split(",")
    assert call.values("--notify") == [f"@{Path(path).name if mode == 'cluster' else path}"]


@pytest.mark.parametrize(("master", "value"), [("yarn", ""), ("k8s://https://127.0.0.1:1", URL)])
def test_a_variable_that_cannot_reach_a_remote_driver_is_refused(submit, master, value):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        submit(f"--master={master}", "--deploy-mode=cluster", name="alerts", SDAMS_NOTIFY=value)
    assert failure.value.returncode == 2
