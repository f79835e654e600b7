import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from sdams_spark.cli import main
from tests.helpers import Result, sample_inputs

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    from sdams_spark.spark.session import start_session

    # On a few hundred rows, compiling a query takes far longer than running it.
    return start_session(
        {
            "spark.master": "local[1]",
            "spark.driver.memory": "2g",
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
            "spark.sql.shuffle.partitions": "1",
            "spark.sql.adaptive.enabled": "false",
            "spark.sql.codegen.wholeStage": "false",
            "spark.sql.codegen.cache.maxEntries": "5000",
        }
    )


@pytest.fixture(scope="session")
def sdams(spark):
    """Runs the command line in this process, on the shared session."""

    def run(*arguments, code=0):
        with CliRunner().isolation() as (out, err, _), pytest.raises(SystemExit) as stopped:
            try:
                main([str(argument) for argument in arguments])
            finally:
                result = Result(out.getvalue().decode(), err.getvalue().decode())
        assert stopped.value.code == code, result.err
        assert "Traceback" not in result.err and "\tat " not in result.err
        return result

    return run


@pytest.fixture(scope="session")
def trained(sdams, tmp_path_factory):
    """A store with one run on the synthetic sample. Tests that change it take a copy."""
    folder = tmp_path_factory.mktemp("trained")
    sdams("run", "--store", folder / "store", *sample_inputs(folder))
    return folder / "store"


@pytest.fixture(scope="session")
def real_data():
    """The folder of public review data that docs/data.md describes."""
    folder = os.environ.get("SDAMS_TEST_DATA")
    if not folder:
        pytest.skip("SDAMS_TEST_DATA is not set")
    return Path(folder)
