import os
import socket

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._task import Clock
from hypothesis import settings

from tests.support.google.server import APIS, Google

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

collect_ignore = ["faults", "install"]  # Too slow for every change. They run when they are named.


def pytest_configure(config):
    """Google's APIs and metadata server are a port of ours that refuses. google-auth reads these on import."""
    dead_end = socket.socket()
    dead_end.bind(("127.0.0.1", 0))
    config.add_cleanup(dead_end.close)
    address = f"127.0.0.1:{dead_end.getsockname()[1]}"
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    for name in [name for name in os.environ if name.startswith(("GCP_", "GOOGLE_", "GCE_", "CLOUDSDK_"))]:
        patch.delenv(name)
    patch.setenv("NO_GCE_CHECK", "true")
    patch.setenv("GCE_METADATA_HOST", address)
    patch.setenv("GCE_METADATA_IP", address)
    for api in APIS:
        patch.setenv(f"CLOUDSDK_API_ENDPOINT_OVERRIDES_{api.upper()}", f"http://{address}/")


@pytest.fixture(autouse=True, scope="session")
def no_cluster_of_the_developer(tmp_path_factory):
    """No test may find its way to a cluster, a proxy or a cloud that it did not start."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("K8S_AUTH_", "KUBERNETES_SERVICE_"))]:
            patch.delenv(name)
        home = tmp_path_factory.mktemp("home")
        patch.setenv("KUBECONFIG", str(home / "no-kubeconfig"))
        patch.setenv("CLOUDSDK_CONFIG", str(home / "no-gcloud"))
        yield


@pytest.fixture
def google(tmp_path_factory, monkeypatch):
    """The stand-in, with the environment pointing to it and holding its key."""
    with Google(tmp_path_factory.mktemp("google")) as stand_in:
        for name, value in stand_in.env.items():
            monkeypatch.setenv(name, value)
        yield stand_in
    assert stand_in.violations == []


@pytest.fixture
def fast_clock(google, monkeypatch):
    """In this process a sleep takes no time, and moves both our clock and the stand-in's."""
    now = Clock.now
    monkeypatch.setattr(Clock, "now", lambda clock: now(clock) + google.skew)
    monkeypatch.setattr(Clock, "sleep", lambda clock, seconds: google.advance(max(seconds, 0)))
