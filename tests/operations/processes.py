import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
# Small jobs spend their time compiling queries, so these make them start sooner.
QUICK = [
    "--set=spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1",
    "--set=spark.sql.shuffle.partitions=1",
    "--set=spark.sql.adaptive.enabled=false",
    "--set=spark.sql.codegen.wholeStage=false",
]


def kill(process):
    """kill -9 of a process that the test started, and of all its descendants."""
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


@contextmanager
def started(*command, **options):
    process = psutil.Popen([str(part) for part in command], **options)
    try:
        yield process
    finally:
        kill(process)


def wait_for(condition, process, seconds=400):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process.poll() is None or condition(), "The process ended first."
        assert time.monotonic() < deadline
        time.sleep(0.005)


def succeed(*command, **options):
    done = subprocess.run(
        [str(part) for part in command], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
