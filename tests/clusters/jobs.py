"""Submits jobs to the servers as a user would, and keeps what each one logged."""

import ipaddress
import json
import re
import time
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from pyarrow import fs

from tests.clusters.servers import (
    BARE,
    INSTALLED,
    KEY,
    QUICK_JAVA,
    REGION,
    SECRET,
    SPARK,
    Servers,
)
from tests.helpers import ROOT
from tests.operations.processes import BIN, started

ARCHIVE = "/environment.tar"
_PATIENCE_SECONDS = 1500


def listening(processes):
    """(pid, address) of each TCP port on which these processes listen."""
    pids = {process.pid for process in processes}
    sockets = psutil.net_connections("tcp")
    return {(s.pid, s.laddr.ip) for s in sockets if s.pid in pids and s.status == "LISTEN"}


def is_loopback(address):
    return ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback


@dataclass
class Submission:
    servers: Servers
    process: psutil.Popen
    folder: Path

    def wait(self, code=0):
        """Meanwhile, nothing that the job or YARN starts may listen beyond loopback."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self.process.poll() is None:
            assert time.monotonic() < deadline, self.output[-5000:]
            with suppress(psutil.NoSuchProcess):
                own = [*self.process.children(recursive=True), *self.servers.processes()]
                assert not [each for each in listening(own) if not is_loopback(each[1])]
            with suppress(psutil.TimeoutExpired):
                self.process.wait(2)
        assert code in (None, self.process.returncode), self.output[-5000:]
        return self

    @property
    def events(self):
        files = sorted((self.folder / "events").iterdir())
        return [json.loads(line) for file in files for line in file.read_text().splitlines()]

    @property
    def application(self):
        found = re.search(r"application_\d+_\d+", (self.folder / "output").read_text())
        return found[0] if found else "none"

    @property
    def output(self):
        """What spark-submit printed, and then what a driver in a container did."""
        logs = self.servers.folder.glob(f"containers/{self.application}/*_000001/stdout")
        return "".join(log.read_text() for log in (self.folder / "output", *sorted(logs)))

    def containers(self, main):
        """This job's running JVMs whose main class has this name."""
        found = []
        for process in self.servers.processes("nodemanager"):
            with suppress(psutil.NoSuchProcess):
                is_ours = process.name() == "java" and self.application in process.cwd()
                if is_ours and any(word.endswith(main) for word in process.cmdline()):
                    found.append(process)
        return found


@dataclass
class Place:
    """A new folder on HDFS or S3, and the way that jobs on it are submitted."""

    servers: Servers
    gateway: Path
    """The user's working folder."""
    storage: str
    mode: str
    name: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    @property
    def uri(self):
        root = "s3://bucket" if self.storage == "s3" else self.servers.hdfs
        return f"{root}/{self.name}"

    def put(self, folder, name):
        if self.storage == "hdfs":
            self.servers.dfs("-mkdir", "-p", self.uri)
            self.servers.dfs("-put", folder, f"{self.uri}/{name}")
        else:
            target = f"bucket/{self.name}/{name}"
            fs.copy_files(str(folder), target, destination_filesystem=self.servers.bucket())
        return f"{self.uri}/{name}"

    def get(self, name):
        """A local copy of a folder, made without sdams."""
        copy = self.gateway / f"copy-{uuid.uuid4().hex[:8]}"
        if self.storage == "hdfs":
            self.servers.dfs("-get", f"{self.uri}/{name}", copy)
            return copy
        bucket, root = self.servers.bucket(), f"bucket/{self.name}/{name}"
        for file in bucket.get_file_info(fs.FileSelector(root, recursive=True)):
            if file.is_file:
                path = copy / Path(file.path).relative_to(root)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(bucket.open_input_file(file.path).read())
        return copy

    def run(self, *job, code=0, **how):
        with self.submitted(*job, **how) as submission:
            return submission.wait(code)

    @contextmanager
    def submitted(self, *job, options=None, conf=None, variables=None):
        """By default on YARN, with conf/yarn.properties and what `_installed` adds."""
        folder = self.gateway / f"job-{uuid.uuid4().hex[:8]}"
        (folder / "events").mkdir(parents=True)
        if options is None:
            options = self.on_yarn(f"{self.servers.hdfs}{ARCHIVE}")
            conf = self._installed() | (conf or {})
        settings = {
            "executor.instances": 1,
            "executor.cores": 2,
            "driver.extraJavaOptions": QUICK_JAVA,
            "executor.extraJavaOptions": QUICK_JAVA,
            "sql.shuffle.partitions": 3,
            "jars.ivy": INSTALLED / "ivy",
            "eventLog.enabled": "true",
            "eventLog.dir": (folder / "events").as_uri(),
            "eventLog.compress": "false",
            "eventLog.rolling.enabled": "false",
        } | (conf or {})
        flags = [f"--conf=spark.{key}={value}" for key, value in settings.items()]
        environment = self.variables() | (variables or {})
        environment = {name: value for name, value in environment.items() if value is not None}
        with (
            (folder / "output").open("w") as output,
            started(
                *(ROOT / "submit.sh", *options, *flags, *job),
                cwd=self.gateway,
                env=environment,
                stdout=output,
                stderr=output,
            ) as process,
        ):
            yield Submission(self.servers, process, folder)

    def on_yarn(self, archive):
        """The options that conf/yarn.properties shows."""
        options = ["--deploy-mode", self.mode, "--properties-file", ROOT / "conf/yarn.properties"]
        return [*options, "--archives", f"{archive}#environment"]

    def variables(self):
        own = {
            "HOME": str(self.gateway),
            "HADOOP_CONF_DIR": str(self.servers.folder / "conf"),
            "PYSPARK_DRIVER_PYTHON": str(BIN / "python"),
            "SPARK_SUBMIT_OPTS": QUICK_JAVA,
            "XDG_CACHE_HOME": str(self.servers.folder / "home/.cache"),
            "HF_HUB_CACHE": _hub_cache(),  # For a driver on the gateway. No container gets it.
        }
        aws = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_REGION": REGION}
        return BARE | own | aws | {"AWS_ENDPOINT_URL": self.servers.s3}

    def _installed(self):
        """As on a cluster whose machines have Spark's jars, which spares each job 1 GB of uploads."""
        jars = [SPARK / "jars/*"] + [INSTALLED / "connector/*"] * (self.storage == "s3")
        return {
            "yarn.jars": ",".join(f"local:{each}" for each in jars),
            "jars.packages": "",
            "driver.extraClassPath": jars[-1],
            "ui.enabled": "false",
            "yarn.report.interval": "300ms",
        }


def _hub_cache():
    from huggingface_hub.constants import HF_HUB_CACHE

    return HF_HUB_CACHE
