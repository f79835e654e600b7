"""The package as users install it, away from the checkout."""

import os
import shutil
import sys
import tomllib

import pytest

from sdams_spark import api
from tests.helpers import ROOT
from tests.manual import (
    assert_both_paths_ran,
    assert_the_target_was_learnt,
    blocks,
    fill_in_the_sheet,
    readme_commands,
)
from tests.operations.processes import succeed

ELSEWHERE = {k: v for k, v in os.environ.items() if not k.startswith(("PYSPARK", "PYTHONPATH"))}


def test_the_light_install_claims_the_same_versions():
    full, light = (
        tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
        for folder in (".", "light")
    )
    assert set(light["dependencies"]) < set(full["dependencies"])
    assert light["requires-python"] == full["requires-python"]


@pytest.mark.slow
def test_the_light_install_is_small_and_scores_alike_without_java(trained, tmp_path):
    succeed(sys.executable, "-m", "venv", tmp_path / "venv")
    python, package = tmp_path / "venv/bin/python", f"git+{ROOT.as_uri()}#subdirectory=light"
    succeed(python, "-m", "pip", "install", package, "--no-compile", "pyarrow<20", env=ELSEWHERE)
    files = [path for path in (tmp_path / "venv").rglob("*") if not path.is_symlink()]
    assert sum(path.stat().st_size for path in files) < 300e6
    assert not {"pyspark", "spacy", "scipy", "pandas"} & {
        p.name for p in tmp_path.glob("venv/lib/*/*/*")
    }

    shutil.copytree(trained, tmp_path / "demo-store")
    example = blocks("docs/python.md", "python")[0] + "print(hot.score)"
    printed = succeed(python, "-c", example, cwd=tmp_path, env={"PATH": ""}).stdout
    (expected,) = api.load(trained).score("kitchen", ["It gets hot."])
    assert float(printed.split()[-1]) == pytest.approx(expected.score)


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_readmes_commands_run_when_installed(tmp_path, route):
    succeed(sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "venv")
    python, package = tmp_path / "venv/bin/python", f"git+{ROOT.as_uri()}"
    if route == "wheel":
        succeed(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
        package = next(tmp_path.glob("*.whl"))
    succeed(python, "-m", "pip", "install", "--no-deps", "--ignore-installed", package)
    away = {"cwd": tmp_path, "env": ELSEWHERE}
    where = succeed(python, "-c", "import sdams_spark; print(sdams_spark.__file__)", **away)
    assert str(tmp_path) in where.stdout
    succeed(tmp_path / "venv/bin/sdams", "download", **away)
    for _, *command in readme_commands(tmp_path):  # With no checkout, `sdams` replaces submit.sh.
        done = succeed(tmp_path / "venv/bin/sdams", *command, **away)
        assert "warn" not in done.stderr.lower(), command
        fill_in_the_sheet(tmp_path)
    assert_both_paths_ran(tmp_path)


@pytest.mark.slow
def test_the_readmes_submit_command_runs_from_the_checkout(tmp_path):
    ((script, *arguments),) = (each for each in readme_commands(tmp_path) if each[0] != "sdams")
    variables = ELSEWHERE | {"PYSPARK_DRIVER_PYTHON": sys.executable}
    succeed(ROOT / script, *arguments, cwd=tmp_path, env=variables)
    assert_the_target_was_learnt(tmp_path)
