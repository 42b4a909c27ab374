"""A chart's hooks and capabilities, on the bare control plane."""

from concurrent.futures import ThreadPoolExecutor

from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import PODS
from ansible_collections.scalebench.kube.plugins.modules import hpa_workload

from tests.support.charts import helm, rendered, write
from tests.support.disruption import eventually
from tests.support.kubelet import MERGE
from tests.support.modules import call

MIGRATION = """
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: migrate, image: none}]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: farewell
  annotations: {helm.sh/hook: pre-delete}
{{- if .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: has-budgets}
{{- end }}
"""


def test_the_workload_comes_after_the_install_hooks_job(plane, client, api, namespace, tmp_path):
    name, connection = f"{namespace}-chart", {"kubeconfig": str(plane.kubeconfig)}
    helm("create", tmp_path / "web")
    write(tmp_path / "web", {"templates/hooks.yaml": MIGRATION})
    values = {"autoscaling": {"enabled": True}, "resources": {"requests": {"cpu": "100m"}}}
    objects = rendered(tmp_path / "web", values, name, ask_cluster=True, **connection)["objects"]

    with ThreadPoolExecutor() as pool:
        options = {"definition": objects, "namespace": name, "run_id": name, "timeout": 60}
        deploying = pool.submit(call, hpa_workload.MODULE, **connection, **options)
        (pod,) = eventually(lambda: api("GET", PODS.path(name))["items"])
        assert api("GET", f"/apis/apps/v1/namespaces/{name}/deployments")["items"] == []
        path = f"{PODS.path(name, pod['metadata']['name'])}/status"
        client.once("PATCH", path, body={"status": {"phase": "Succeeded"}}, content_type=MERGE)
    applied = {each.replace(f"{name}/", "") for each in deploying.result()["objects"]}
    api("DELETE", f"/api/v1/namespaces/{name}")
    assert {"Job migrate", "ConfigMap has-budgets", "Deployment bench-web"} <= applied
    assert not any("farewell" in each or "test-connection" in each for each in applied)
