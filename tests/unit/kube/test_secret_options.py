import base64

import pytest
from ansible_collections.scalebench.kube.plugins.modules import manifest

from tests.support.modules import call

CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}}


@pytest.mark.parametrize("option", ["kubeconfig", "client_key"])
def test_a_secret_given_in_place_of_its_path_is_not_quoted(option):
    secret = base64.b64encode(b"hunter2" * 900).decode()
    result = call(manifest.MODULE, definition=CONFIG_MAP, host="127.0.0.1:1", **{option: secret})
    assert "Cannot load the Kubernetes credentials" in result["msg"]
    assert secret[:20] not in result["msg"]
