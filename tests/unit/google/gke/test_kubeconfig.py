import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from tests.support import playbook
from tests.support.gke import cluster, info

pytestmark = pytest.mark.usefixtures("fast_clock")

CONTEXT = "gke_proj_us-central1-a_c1"
OTHERS = {
    "apiVersion": "v1",
    "kind": "Config",
    "preferences": {"colors": True},
    "current-context": "prod",
    "clusters": [{"name": "prod", "cluster": {"server": "https://prod.example", "certificate-authority": "ca.crt"}}],
    "users": [{"name": "prod", "user": {"token": "0123"}}],
    "contexts": [{"name": "prod", "context": {"cluster": "prod", "user": "prod"}}],
}


def read(path):
    return yaml.safe_load(path.read_bytes())


def token_from(path):
    """As kubectl gets it, with no credentials in its environment."""
    plugin = read(path)["users"][-1]["user"]["exec"]
    env = {name: value for name, value in os.environ.items() if not name.startswith(("GCP_", "GOOGLE_"))}
    env |= {each["name"]: each["value"] for each in plugin.get("env", ())}
    printed = subprocess.check_output([plugin["command"], *plugin["args"]], env=env, cwd=path.parent, timeout=120)
    return json.loads(printed)["status"]["token"]


def test_an_entry_is_merged_and_removed_without_harm_to_others(google, tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text(yaml.safe_dump(OTHERS), encoding="utf-8-sig", newline="\r\n")
    link.symlink_to(real)
    options = {"kubeconfig": str(link), "service_account_contents": google.key}
    cluster()
    assert cluster(**options, check_mode=True)["changed"] and read(real) == OTHERS
    result = cluster(**options)
    assert (result["changed"], result["kubeconfig"], result["context"]) == (True, str(real), CONTEXT)
    assert link.is_symlink() and {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}
    assert "PRIVATE KEY" not in real.read_text() + str(result)

    config = read(real)
    assert (config["current-context"], [each["name"] for each in config["users"]]) == ("prod", ["prod", CONTEXT])
    config["contexts"][1]["context"]["namespace"] = "mine"
    real.write_text(json.dumps(config))
    assert not cluster(**options)["changed"] and not info(**options)["changed"]

    google.advance(7200)
    (tmp_path / "json.py").write_text("raise SystemExit('a file of the working directory was imported')")
    assert google.tokens.valid(token_from(real))

    cluster(**options, state="absent")
    assert read(real) == OTHERS and {path.name for path in tmp_path.iterdir()} == {"real", "link", "json.py"}
    assert not cluster(**options, state="absent")["changed"]


def test_the_entry_remembers_where_the_application_credentials_are(google, tmp_path):
    cluster(kubeconfig=str(tmp_path / "new/config"), auth_kind="application")
    assert read(tmp_path / "new/config")["current-context"] == CONTEXT
    plugin = read(tmp_path / "new/config")["users"][0]["user"]["exec"]
    assert {"name": "GOOGLE_APPLICATION_CREDENTIALS", "value": str(google.key_file)} in plugin["env"]
    assert google.tokens.valid(token_from(tmp_path / "new/config"))


def test_a_token_that_cannot_be_renewed_is_written_with_a_warning(google, tmp_path):
    token = google.tokens.issue()
    [warning] = cluster(kubeconfig=str(tmp_path / "config"), access_token=token)["warnings"]
    assert "until that expires" in warning and read(tmp_path / "config")["users"][0]["user"] == {"token": token}


def test_a_cluster_without_an_ip_endpoint_is_reached_by_name(google, tmp_path):
    cluster()
    endpoints = {"ipEndpointsConfig": {"enabled": False}, "dnsEndpointConfig": {"endpoint": "gke-1.example"}}
    google.container.cluster("c1")["controlPlaneEndpointsConfig"] = endpoints
    info(kubeconfig=str(tmp_path / "config"))
    assert read(tmp_path / "config")["clusters"][0]["cluster"] == {"server": "https://gke-1.example"}


def test_tasks_may_share_a_file(google, tmp_path):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: cluster(name=f"c{n}", kubeconfig=str(tmp_path / "config")), range(4)))
    assert len(read(tmp_path / "config")["contexts"]) == 4


def test_a_file_that_is_no_kubeconfig_stops_the_task_first(google, tmp_path):
    for text in ("users: {token: hunter2", "hunter2", "kind: Secret", "name: hunter2", "users: hunter2"):
        (tmp_path / "file").write_text(text)
        assert "hunter2" not in cluster("invalid", kubeconfig=str(tmp_path / "file"))["msg"]
        assert (tmp_path / "file").read_text() == text
    assert "not a plain file" in cluster("invalid", kubeconfig=str(tmp_path))["msg"]
    assert "not a folder" in cluster("invalid", kubeconfig=str(tmp_path / "file/config"))["msg"]
    assert "one file" in cluster("invalid", kubeconfig=f"{tmp_path}/a:{tmp_path}/b")["msg"]
    assert google.requests == []


def test_in_a_playbook_on_a_machines_account_and_by_the_module_path(google, tmp_path):
    google.container.fail_operation("CREATE_NODE_POOL", "stockout")
    text = """
vars:
  ansible_python_interpreter: "{{ ansible_playbook_python }}"
module_defaults:
  group/scalebench.kube.gcp: {location: us-central1-a}
tasks:
  - scalebench.kube.gke_cluster: {name: c1, auth_kind: machineaccount, service_account: auto, kubeconfig: machine}
  - scalebench.kube.gke_node_pool: {name: p1, cluster: c1, metadata: {password: hunter2}}
    register: pool
    failed_when: pool.error_kind != 'stockout'
  - scalebench.kube.gke_cluster_info:
      name: c1
      kubeconfig: "{{ playbook_dir }}/packed"
      service_account_contents: "{{ lookup('file', lookup('env', 'GCP_SERVICE_ACCOUNT_FILE')) | from_json }}"
    async: 120
    poll: 1
    register: seen
    failed_when: seen.context != 'gke_proj_us-central1-a_c1' or seen.healthy
"""
    code, output = playbook.run_tasks(text, "-v", "--diff", cwd=tmp_path, env={"ANSIBLE_ASYNC_DIR": str(tmp_path)})
    assert code == 0, output
    assert "GKE is to create the cluster" in output and "PRIVATE KEY" not in output and "hunter2" not in output
    assert google.container.pool("c1", "p1")["config"]["serviceAccount"].endswith("@developer.gserviceaccount.com")
    plugin = read(tmp_path / "machine")["users"][0]["user"]["exec"]
    assert {"name": "GCE_METADATA_HOST", "value": google.address} in plugin["env"]
    assert google.tokens.valid(token_from(tmp_path / "machine")) and google.tokens.valid(
        token_from(tmp_path / "packed")
    )
