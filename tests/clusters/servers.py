"""Hadoop's own HDFS and YARN daemons, and MinIO, on loopback.

`python -m tests.clusters.servers FOLDER` keeps them up until Ctrl-C, for tests that are given
that folder in SDAMS_RUNNING_CLUSTER.
"""

import json
import os
import shutil
import signal
import sys
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

import psutil
import pyspark
from pyarrow import fs

from tests.operations.processes import free_port, started, succeed, wait_for

INSTALLED = Path(os.environ["SDAMS_CLUSTER_ENV"])
SPARK = Path(pyspark.__path__[0])
KEY, SECRET, REGION = "test-key", "test-s3-secret", "eu-test-1"
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

_BUNDLED = Path(sys.prefix, "lib/jvm")
_JAVA_HOME = str(_BUNDLED) if _BUNDLED.is_dir() else os.environ.get("JAVA_HOME")
_JAVA_HOME = _JAVA_HOME or str(Path(shutil.which("java")).resolve().parents[1])
# Nothing of the user's own Python, Hadoop or AWS reaches a server or a job.
BARE = {
    "PATH": "/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "JAVA_HOME": _JAVA_HOME,
    "SPARK_LOCAL_IP": "127.0.0.1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
_DAEMONS = {
    "namenode": "hdfs.server.namenode.NameNode",
    "datanode": "hdfs.server.datanode.DataNode",
    "resourcemanager": "yarn.server.resourcemanager.ResourceManager",
    "nodemanager": "yarn.server.nodemanager.NodeManager",
}
# Each of these is 0.0.0.0 by default.
_ADDRESSES = {
    "hdfs": [
        "dfs.namenode.rpc-address",
        "dfs.namenode.http-address",
        "dfs.datanode.address",
        "dfs.datanode.ipc.address",
        "dfs.datanode.http.address",
    ],
    "yarn": [
        "yarn.resourcemanager.address",
        "yarn.resourcemanager.admin.address",
        "yarn.resourcemanager.scheduler.address",
        "yarn.resourcemanager.resource-tracker.address",
        "yarn.resourcemanager.webapp.address",
        "yarn.nodemanager.address",
        "yarn.nodemanager.localizer.address",
        "yarn.nodemanager.webapp.address",
    ],
}
_LOGGING = """
rootLogger.level = info
rootLogger.appenderRef.out.ref = out
appender.out.type = Console
appender.out.name = out
appender.out.target = SYSTEM_ERR
appender.out.layout.type = PatternLayout
appender.out.layout.pattern = %d{HH:mm:ss} %p %c{1}: %m%n
"""


@dataclass
class Servers:
    folder: Path
    hdfs: str
    s3: str
    pids: dict

    @classmethod
    def running_in(cls, folder):
        return cls(folder, **json.loads((folder / "servers.json").read_text()))

    def hadoop(self, main, *arguments):
        """The command for one of Hadoop's main classes."""
        jars = [INSTALLED / f"servers/{name}*" for name in ("hadoop", "bc", "commons", "snappy")]
        jars += [SPARK / f"jars/{name}-*" for name in ("slf4j", "log4j", "jakarta")]
        found = [jar for pattern in jars for jar in sorted(pattern.parent.glob(pattern.name))]
        return [
            f"{_JAVA_HOME}/bin/java",
            *QUICK_JAVA.split(),
            "-Xmx512m",
            # Without its native library, Hadoop runs chmod for each file of the archive.
            "-Djdk.lang.Process.launchMechanism=VFORK",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            f"-Dlog4j2.configurationFile={self.folder}/daemons.properties",
            f"-Djava.io.tmpdir={self.folder}/tmp",
            *("-cp", os.pathsep.join(map(str, [self.folder / "conf", *found]))),
            f"org.apache.hadoop.{main}",
            *arguments,
        ]

    def dfs(self, *arguments):
        return succeed(*self.hadoop("fs.FsShell", *arguments), env=BARE).stdout

    def bucket(self):
        return fs.S3FileSystem(
            access_key=KEY,
            secret_key=SECRET,
            region=REGION,
            endpoint_override=self.s3,
            allow_bucket_creation=True,
        )

    def log(self, name):
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def processes(self, *names):
        """These servers, or all, and whatever they have started."""
        servers = [psutil.Process(self.pids[name]) for name in names or self.pids]
        return [each for server in servers for each in (server, *server.children(recursive=True))]


@contextmanager
def running_servers(folder):
    sites = _sites(folder)
    for name in ("conf", "tmp", "home"):
        (folder / name).mkdir(parents=True)
    for name, properties in sites.items():
        entries = "".join(
            f"<property><name>{key}</name><value>{escape(str(value))}</value></property>\n"
            for key, value in properties.items()
        )
        (folder / f"conf/{name}.xml").write_text(f"<configuration>\n{entries}</configuration>")
    (folder / "daemons.properties").write_text(_LOGGING)
    port = free_port()
    # By name, since a client that is given an IP address uses path-style access unasked.
    servers = Servers(folder, sites["core-site"]["fs.defaultFS"], f"http://localhost:{port}", {})

    def start(name, command, variables):
        log = stack.enter_context((folder / f"{name}.log").open("w"))
        options = {"env": BARE | variables, "cwd": folder, "stdout": log, "stderr": log}
        process = stack.enter_context(started(*command, **options))
        servers.pids[name] = process.pid
        return process

    def minio_answers():
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"{servers.s3}/minio/health/cluster"):
            return True

    with ExitStack() as stack:
        succeed(*servers.hadoop(_DAEMONS["namenode"], "-format"), env=BARE)
        daemons = {name: start(name, servers.hadoop(main), {}) for name, main in _DAEMONS.items()}
        command = [shutil.which("minio"), "server", "--address", f"127.0.0.1:{port}", "s3"]
        own = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "MINIO_SITE_REGION": REGION}
        own |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "HOME": str(folder / "home")}
        wait_for(minio_answers, start("minio", command, own))
        servers.bucket().create_dir("bucket")
        for name, sign in (("datanode", "sent block report"), ("nodemanager", "Registered with")):
            wait_for(lambda name=name, sign=sign: sign in servers.log(name), daemons[name])
        found = {"hdfs": servers.hdfs, "s3": servers.s3, "pids": servers.pids}
        (folder / "servers.json").write_text(json.dumps(found))
        yield servers


def _sites(folder):
    """Hadoop's defaults stay wherever a job depends on them, as on 8,192 MB for a container."""
    hdfs, yarn = ({key: f"127.0.0.1:{free_port()}" for key in keys} for keys in _ADDRESSES.values())
    core = {
        "fs.defaultFS": f"hdfs://{hdfs['dfs.namenode.rpc-address']}",
        "hadoop.tmp.dir": folder / "tmp",
    }
    hdfs |= {"dfs.replication": 1, "dfs.datanode.hostname": "localhost"}
    yarn |= {
        "yarn.resourcemanager.hostname": "localhost",
        "yarn.nodemanager.hostname": "localhost",
        "yarn.nodemanager.log-dirs": folder / "containers",
        "yarn.nodemanager.user-home-dir": folder / "home",
        "yarn.nodemanager.env-whitelist": ",".join(BARE),
        # Room for two jobs of conf/yarn.properties, whose small inputs use little of it.
        "yarn.nodemanager.resource.memory-mb": 5 * 8192,
        "yarn.nodemanager.vmem-check-enabled": "false",  # Java reserves far more than it uses.
        "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
        "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 500,
    }
    queues = {"root.queues": "default", "root.default.capacity": 100}
    queues["maximum-am-resource-percent"] = 1
    return {
        "core-site": core,
        "hdfs-site": hdfs,
        "yarn-site": yarn,
        "capacity-scheduler": {f"yarn.scheduler.capacity.{k}": v for k, v in queues.items()},
    }


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_servers(Path(sys.argv[1]).absolute()):
        print("The servers are up.", flush=True)
        signal.pause()
