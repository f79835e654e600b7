import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    from sdams_spark.session import start_session

    return start_session({"spark.master": "local[2]", "spark.sql.shuffle.partitions": "2"})


@pytest.fixture(scope="session")
def real_data():
    """The folder of public review data that docs/data.md describes."""
    folder = os.environ.get("SDAMS_TEST_DATA")
    if not folder:
        pytest.skip("SDAMS_TEST_DATA is not set")
    return Path(folder)
