import os
import shutil
import sys
from types import FunctionType

import pytest

from sdams_spark.text.compiling import cached_compiler
from tests.helpers import ROOT
from tests.operations.processes import succeed

PROGRAM = """
from sdams_spark.text.terms import kernel
import numpy as np

assert ".zip" in kernel.__file__
table = kernel.empty_map(2)
kernel.insert(table, np.array([7]), np.array([3]))
assert [7, 3] in table.tolist()
print("loaded" if kernel.insert.stats.cache_hits else "compiled")
"""


@pytest.mark.parametrize("has_home", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_the_kernel_compiles_once_though_each_job_has_its_own_zip(tmp_path, has_home):
    package = shutil.make_archive(tmp_path / "package", "zip", ROOT, "sdams_spark")
    home = tmp_path if has_home else package
    printed = []
    for job in ("first", "second"):
        (tmp_path / job).mkdir()
        environment = os.environ | {
            "XDG_CACHE_HOME": "",
            "HOME": str(home),
            "TMPDIR": str(tmp_path),
        }
        environment["PYTHONPATH"] = str(shutil.copy(package, tmp_path / job))
        printed += succeed(
            sys.executable, "-c", PROGRAM, cwd=tmp_path, env=environment
        ).stdout.split()
    assert printed == ["compiled", "loaded"]
    assert (tmp_path / ".cache/sdams").exists() == has_home


def doubled(number):
    return 2 * number


@pytest.mark.parametrize("spoiled", ["*.nbi", "*.nbc", "numba-*"])
def test_a_spoiled_cache_costs_only_a_compilation(tmp_path, monkeypatch, spoiled):
    def is_loaded():
        compiled = cached_compiler(__name__)(FunctionType(doubled.__code__, globals()))
        assert compiled(21) == 42
        return bool(compiled.stats.cache_hits)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", "/dev/null")  # No second place for the cache.
    assert not is_loaded() and is_loaded()
    (path,) = tmp_path.rglob(spoiled)
    if path.is_dir():  # With a file in its place, not even root can write there.
        shutil.rmtree(path)
    path.write_bytes(path.read_bytes()[:40] if path.exists() else b"")
    assert not is_loaded()
    assert is_loaded() or spoiled == "numba-*"
