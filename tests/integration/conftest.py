import secrets

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._kube.options import Connection
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.control_plane import ControlPlane
from tests.support.relay import Relay


@pytest.fixture(scope="package")
def plane(tmp_path_factory):
    plane = ControlPlane(tmp_path_factory.mktemp("plane"))
    plane.start()
    yield plane
    plane.stop()


@pytest.fixture
def client(plane):
    return Client(Connection(kubeconfig=str(plane.kubeconfig)), Task())


@pytest.fixture
def api(client):
    return lambda method, path, **options: client.request(method, path, client.task.deadline(30), **options)


@pytest.fixture
def namespace(api):
    return api("POST", "/api/v1/namespaces", body={"metadata": {"name": f"t-{secrets.token_hex(4)}"}})["metadata"][
        "name"
    ]


@pytest.fixture
def relay(plane):
    relay = Relay("127.0.0.1", plane.port)
    yield relay
    relay.close()
