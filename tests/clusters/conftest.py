"""Only `make test-clusters` collects these tests, since it installs their servers."""

import os

if "SDAMS_CLUSTER_ENV" in os.environ:
    from tests.clusters.fixtures import *  # noqa: F403
else:
    collect_ignore_glob = ["*"]
