import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_cluster_of_the_developer(tmp_path_factory):
    """No test may find its way to a cluster, a proxy or a cloud that it did not start."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("K8S_AUTH_", "KUBERNETES_SERVICE_"))]:
            patch.delenv(name)
        patch.setenv("KUBECONFIG", str(tmp_path_factory.mktemp("home") / "no-kubeconfig"))
        patch.setenv("NO_GCE_CHECK", "true")
        yield
