import os
import shutil
import sys

import pytest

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
