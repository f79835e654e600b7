"""All that the driver does on S3, against MinIO on loopback, and with no Java."""

import json
import os
import shutil
import urllib.request
from contextlib import suppress

import pytest
from pyarrow import fs

from sdams_spark import api
from sdams_spark.common.errors import InputError
from sdams_spark.scoring.output import OutputFolder
from sdams_spark.settings.sections import ScoreSettings
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.output_files import OutputFiles
from sdams_spark.store.storage import open_storage
from tests.helpers import open_store
from tests.operations.processes import BIN, free_port, started, succeed, wait_for

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("minio"), reason="`make test-all` installs MinIO"),
]
KEY, SECRET, REGION = "test-key", "test-secret", "eu-test-1"


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    folder, address = tmp_path_factory.mktemp("minio"), f"127.0.0.1:{free_port()}"
    endpoint = f"http://{address}"
    server = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "MINIO_SITE_REGION": REGION}
    server |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "HOME": str(folder)}
    client = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_REGION": REGION}
    client |= {"AWS_ENDPOINT_URL": endpoint, "AWS_ENDPOINT_URL_S3": endpoint}
    client |= {"AWS_EC2_METADATA_DISABLED": "true", "no_proxy": "127.0.0.1"}

    def is_ready():
        with suppress(OSError), urllib.request.urlopen(f"{endpoint}/minio/health/cluster"):
            return True

    command = [shutil.which("minio"), "server", "--quiet", "--address", address, folder / "data"]
    with started(*command, env=server) as process, pytest.MonkeyPatch.context() as patch:
        for name, value in client.items():
            patch.setenv(name, value)
        wait_for(is_ready, process)
        files = fs.S3FileSystem(
            access_key=KEY,
            secret_key=SECRET,
            region=REGION,
            endpoint_override=endpoint,
            allow_bucket_creation=True,
        )
        files.create_dir("bucket")
        yield files


def without_java(*arguments):
    return succeed(
        BIN / "python",
        "-m",
        "sdams_spark",
        *arguments,
        env=os.environ
        | {"PYSPARK_SUBMIT_ARGS": "--no-such-option", "JAVA_HOME": "/nowhere", "PATH": ""},
    ).stdout


def test_a_store_is_read_published_to_and_rolled_back(s3, trained):
    for path in filter(lambda path: path.is_file(), trained.rglob("*")):
        open_storage("s3://bucket/store", None).write(
            str(path.relative_to(trained)), path.read_bytes()
        )
    uri, local = "s3://bucket/store", api.load(trained)
    assert api.load(uri).score("kitchen", ["Hot"]) == local.score("kitchen", ["Hot"])

    store = open_store(uri)
    with Attempt(store, "train", "night") as attempt:
        base = attempt.take_base()
        manifest = base.model_copy(update={"id": attempt.id, "base": base.id})
        store.add_models(manifest, local._models.by_domain, local._models.global_model)
        assert attempt.publish(manifest)
    status = without_java("status", "--store", uri, "--json", "--require-published", "night")
    assert json.loads(status)["run"] == attempt.id != local.run

    assert "hot" in without_java("explain", "--store", uri, "--domain", "kitchen", "Hot")
    exported = "s3://bucket/exports/kitchen.csv"
    without_java("export", "lexicon", "--store", uri, "--domain=kitchen", "--output", exported)
    assert b"hot" in s3.open_input_file(exported.removeprefix("s3://")).read()
    without_java("rollback", "--store", uri)
    assert api.load(uri).run == local.run


def test_scores_replace_what_a_killed_job_left(s3):
    storage = open_storage("s3://bucket/scored", None)
    for name in ("part-00000-old.parquet", "__magic/job-1/part-00001.pending"):
        storage.write(name, b"old")
    with OutputFolder(storage, ScoreSettings(overwrite=True)).writing([]):
        storage.write("part-00000-new.parquet", [b"n", b"ew"])
    assert [(each.name, each.size) for each in storage.entries("")] == [
        ("part-00000-new.parquet", 3)
    ]


def test_a_failed_export_leaves_the_old_object(s3):
    storage = open_storage("s3://bucket/kept", None)
    storage.write("graph.csv", [b"o", b"ld"])
    with pytest.raises(ZeroDivisionError):
        storage.write("graph.csv", (b"new" * (1 // each) for each in (1, 0)))
    assert storage.read("graph.csv") == b"old"


def test_a_page_replaces_only_its_own_objects(s3):
    storage, names = open_storage("s3://bucket/page", None), ["index.html", "themes.csv"]
    for content in (b"old", b"new"):
        OutputFiles(storage, names).write(content, content)
    assert [each.name for each in storage.entries("")] == [".index.html.sha256", *names]
    assert storage.read("themes.csv") == b"new"
    with pytest.raises(InputError, match="is an input"):
        OutputFiles(storage, names, ["s3a://bucket/page/themes.csv"], overwrite=True)
    storage.write("themes.csv", b"edited")
    with pytest.raises(InputError, match="has changed"):
        OutputFiles(storage, names)


def test_mistakes_are_named(s3, monkeypatch):
    with pytest.raises(InputError, match="no store at 's3://bucket/nothing'"):
        api.load("s3://bucket/nothing")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(InputError, match=r"cannot be used as a store.*(?i:signature)"):
        api.load("s3://bucket/store")
