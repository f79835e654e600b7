import os
import shutil
import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path

import pytest

from tests.clusters import nights
from tests.clusters.jobs import ARCHIVE, Place
from tests.clusters.servers import Servers, running_servers
from tests.operations.processes import BIN, succeed


@pytest.fixture(scope="session")
def servers():
    """With this environment packed, on the disk and on HDFS, where YARN unpacks it only once."""
    with ExitStack() as stack:
        if folder := os.environ.get("SDAMS_RUNNING_CLUSTER"):
            servers = Servers.running_in(Path(folder).absolute())
        else:  # It grows to several GB, so it is not among the folders that pytest keeps.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="sdams-cluster-"))
            servers = stack.enter_context(running_servers(Path(folder)))
        if not (archive := servers.folder / Path(ARCHIVE).name).exists():
            succeed(BIN / "sdams", "pack", "--output", archive)
            servers.dfs("-put", "-f", archive, ARCHIVE)
        yield servers


@pytest.fixture(scope="session")
def gateway(tmp_path_factory):
    """The user's working folder, with a local copy of the inputs."""
    folder = tmp_path_factory.mktemp("gateway")
    nights.write_inputs(folder / "inputs")
    nights.write_guidance(folder)
    return folder


@pytest.fixture(scope="session")
def new_place(servers, gateway):
    def make(storage, mode):
        place = Place(servers, gateway, storage, mode)
        place.put(gateway / "inputs", "inputs")
        return place

    return make


@pytest.fixture(scope="session")
def local_first(sdams, gateway):
    """The store after the first night in local mode, with which every other is compared."""
    sdams(*nights.first_run(gateway / "inputs", gateway / "first"))
    return gateway / "first"


@pytest.fixture(scope="session")
def local_second(sdams, gateway, local_first):
    store = shutil.copytree(local_first, gateway / "second")
    with chdir(gateway):
        done = sdams(*nights.append(gateway / "inputs", store))
    assert nights.NO_ENCODER not in done.err, "`sdams download` fetches the encoder."
    return store
