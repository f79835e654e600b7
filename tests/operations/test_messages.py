"""What an operator sees when a job is slow, stopped or refused access."""

import fcntl
import logging
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
import time

import pytest

from sdams_spark.cli.errors import as_sdams_error
from sdams_spark.cli.job import Job
from sdams_spark.common import progress
from sdams_spark.settings.job import Settings
from tests.helpers import open_store, sample_inputs
from tests.operations.processes import QUICK, started


def test_a_log_gets_plain_lines_with_the_time_left(caplog, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(progress.Progress, "running_share", lambda: 0.5)
    monkeypatch.setattr(progress.log, "handlers", [caplog.handler])
    with caplog.at_level(logging.INFO, "sdams"), progress.progress("Parsing", 10) as bar:
        with bar.part(2):
            pass
        with bar.part(4):
            while "Parsing: 40% done, about " not in caplog.text:
                time.sleep(0.01)
    assert bar.share == 0.6 and "\r" not in caplog.text


def test_a_terminal_gets_a_bar():
    program = (
        "import time; from sdams_spark.common.progress import log, progress; log.setLevel('INFO')\n"
        "with progress('Parsing', 4) as bar:\n with bar.part(3): pass\n time.sleep(60)"
    )
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    with started(sys.executable, "-c", program, stderr=terminal):
        os.close(terminal)
        shown = b""
        while b"Parsing  75%|" not in shown:
            shown += os.read(screen, 1000)
    os.close(screen)
    assert b" left" in shown


@pytest.mark.parametrize(
    "error",
    [
        PermissionError(
            13,
            "Failed to open local file '/data/store/log/a'. Detail: [errno 13] Permission denied",
        ),
        OSError(30, "Read-only file system", "/data/store/log/a"),
        RuntimeError(
            "An error occurred.\n: java.io.IOException: Mkdirs failed to create file:/data/store/log/a (exists=false)"
        ),
    ],
)
def test_a_refused_write_is_one_sentence(error):
    failure = as_sdams_error(error)
    assert failure.exit_code == 2 and "Access to '/data/store/log/a' was refused" in str(failure)


def test_a_driver_on_yarn_starts_spark_even_if_it_needs_none(monkeypatch):
    starts = []
    monkeypatch.setattr(
        "sdams_spark.spark.session.start_session", lambda *given: starts.append(given)
    )
    Job(Settings())
    assert not starts
    monkeypatch.setenv("SPARK_YARN_STAGING_DIR", "hdfs:///staging")
    Job(Settings())
    assert starts


@pytest.mark.slow
def test_ctrl_c_in_the_parse_is_one_sentence(tmp_path):
    store = tmp_path / "store"
    command = [sys.executable, "-m", "sdams_spark", "run", "--store", store, *QUICK]
    as_in_a_shell = {
        "start_new_session": True,
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with started(
        *command, *sample_inputs(tmp_path), stderr=subprocess.PIPE, text=True, **as_in_a_shell
    ) as job:
        before = []
        while "Finding relations" not in (line := next(job.stderr)):
            before.append(line)
        time.sleep(2)
        os.killpg(job.pid, signal.SIGINT)
        *progress_lines, last = job.stderr.read().splitlines()
        assert job.wait() == 1
    assert last.startswith("Error: Stopped by Ctrl-C")
    assert all(line[:2].isdigit() for line in before + progress_lines)  # Ours start with the time.
    assert open_store(store).events().current is None
