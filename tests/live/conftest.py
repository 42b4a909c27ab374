"""One local cluster of two nodes with short cycles, shared by the tests of this folder. Each leaves it as found."""

import os
import sys

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.cluster.driver import succeed
from tests.integration.conftest import api, namespace  # noqa: F401
from tests.support import locust_image


@pytest.fixture(scope="package")
def cluster():
    """What the module `local_cluster` returned."""
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("The local cluster needs Linux and root: sudo .venv/bin/pytest tests/live")
    try:
        yield succeed(name="existing", nodes=2, hpa_sync_period=2, metrics_resolution=2)
    finally:
        succeed(name="existing", state="absent")


@pytest.fixture(scope="package")
def locust(cluster, tmp_path_factory):
    archive = locust_image.build(tmp_path_factory.mktemp("image"))
    succeed(name="existing", nodes=2, hpa_sync_period=2, metrics_resolution=2, images=[str(archive)])


@pytest.fixture
def client(cluster):
    return Client.from_params({"kubeconfig": cluster["kubeconfig"]}, Task())
