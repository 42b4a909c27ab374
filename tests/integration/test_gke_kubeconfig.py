import json
import subprocess

from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.gke import cluster


def test_kubectl_and_our_client_get_new_tokens_from_the_kubeconfig(google, plane, api, namespace, tmp_path):
    """Each of Google's tokens is that of another ServiceAccount, so the API server tells which one was used."""
    accounts = f"/api/v1/namespaces/{namespace}/serviceaccounts"

    def mint():
        name = f"token-{len(google.tokens.expiry)}"
        api("POST", accounts, body={"metadata": {"name": name}})
        return api("POST", f"{accounts}/{name}/token", body={"spec": {}})["status"]["token"]

    google.tokens.mint = mint
    google.container.backend = lambda cluster: (f"127.0.0.1:{plane.port}", plane.ca_cert.read_bytes())
    kubeconfig = cluster(kubeconfig=str(tmp_path / "config"))["kubeconfig"]

    kubectl = [plane.bin / "kubectl", "--kubeconfig", kubeconfig, "--cache-dir", tmp_path]
    seen = json.loads(subprocess.check_output([*kubectl, "auth", "whoami", "-o", "json"], timeout=120))
    assert seen["status"]["userInfo"]["username"].endswith(":token-1")

    google.tokens.lifetime = 1
    client = Client.from_params({"kubeconfig": kubeconfig}, Task())
    client.task.clock.sleep(1.1)
    seen = client.once("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", body={"kind": "SelfSubjectReview"})
    assert seen["status"]["userInfo"]["username"].endswith(":token-3")
