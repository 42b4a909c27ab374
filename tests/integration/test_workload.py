import json
import secrets

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.cordon import cordon
from ansible_collections.scalebench.kube.plugins.modules import hpa_measure, hpa_report, hpa_workload

from tests.support.modules import call
from tests.support.playbook import ROOT, run

APP = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: none, resources: {requests: {cpu: 10m}}}]}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
"""


def role(name):
    return {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": name}}


@pytest.fixture
def name():
    return f"w-{secrets.token_hex(4)}"


@pytest.fixture
def workload(plane, name):
    given = {"kubeconfig": str(plane.kubeconfig), "definition": APP, "needs_service": False, "timeout": 90}
    return lambda **options: call(
        hpa_workload.MODULE, **given | {"namespace": name, "run_id": name, "owner": "ci"} | options
    )


def test_someone_elses_namespace_is_neither_adopted_nor_deleted(workload, api, namespace):
    path = f"/api/v1/namespaces/{namespace}"
    before = api("GET", path)
    assert "already exists" in workload(namespace=namespace)["msg"]
    assert workload(namespace=namespace, state="absent", run_id=None)["changed"] is False
    assert api("GET", path) == before
    assert api("GET", f"/apis/apps/v1/namespaces/{namespace}/deployments")["items"] == []


def test_a_label_copied_from_a_run_does_not_make_a_namespace_ours(workload, api, name):
    marks = {"labels": {"scalebench.io/run": name}, "annotations": {"scalebench.io/run": "fib"}}
    api("POST", "/api/v1/namespaces", body={"metadata": {"name": name, **marks}})
    assert workload(state="absent")["changed"] is False


def test_a_cluster_wide_object_of_others_stops_the_run_before_any_change(workload, client, name):
    assert "ClusterRole view already exists" in workload(definition=[APP, role("view")])["msg"]
    assert client.get(f"/api/v1/namespaces/{name}", client.task.deadline(9)) is None


def test_a_run_owns_its_namespace_until_the_teardown_playbook_removes_it(workload, plane, client, name, tmp_path):
    definition = [APP, role(name)]
    assert workload(definition=definition, check_mode=True)["changed"]
    assert workload(definition=definition)["changed"]
    assert workload(definition=definition)["changed"] is False
    assert f"belongs to the run {name}" in workload(run_id="second")["msg"]
    assert workload(run_id="second", state="absent")["changed"] is False

    assert f"hpa_bench_run_id={name}" in workload(run_id=None, owner="other", state="absent")["msg"]

    variables = {"hpa_bench_provider": "existing", "hpa_bench_namespace": name, "hpa_bench_owner": "ci"}
    env = {"K8S_AUTH_KUBECONFIG": str(plane.kubeconfig)}
    code, output = run(ROOT / "teardown.yml", cwd=tmp_path, variables=variables, env=env)
    assert code == 0, output
    for path in ("/api/v1/namespaces", "/apis/rbac.authorization.k8s.io/v1/clusterroles"):
        assert client.get(f"{path}/{name}", client.task.deadline(9)) is None


def test_without_a_steady_state_no_load_is_sent_and_the_record_says_why(workload, plane, name, tmp_path):
    workload()
    options = {"namespace": name, "hpa": "web", "url": "http://127.0.0.1:1", "stages": [{"duration": 1, "rate": 1}]}
    options |= {"kubeconfig": str(plane.kubeconfig), "run_dir": str(tmp_path), "ready_timeout": 5}
    options |= {"headers": {"Authorization": "hunter2"}}
    assert "0 of 1 pods are ready" in call(hpa_measure.MODULE, **options)["msg"]
    record = (tmp_path / "record.ndjson").read_text()
    assert "hunter2" not in record
    assert "load_start" not in {json.loads(text)["type"] for text in record.splitlines()}
    summary = call(hpa_report.MODULE, run_dir=str(tmp_path))["summary"]
    assert "0 of 1 pods are ready" in summary["invalid_reasons"][0]
    assert "Choose a new run_dir" in call(hpa_measure.MODULE, **options)["msg"]
    assert (tmp_path / "record.ndjson").read_text() == record


def test_removing_a_killed_runs_workload_lifts_its_cordon_and_no_other(workload, api, client, name):
    for node, spec in ((name, {}), (f"{name}-theirs", {"unschedulable": True})):
        api("POST", "/api/v1/nodes", body={"metadata": {"name": node}, "spec": spec})
    workload()
    cordon(client, name, name, client.task.deadline(10))
    assert api("GET", f"/api/v1/nodes/{name}")["spec"]["unschedulable"]
    assert workload(state="absent")["changed"]
    ours, theirs = (api("GET", f"/api/v1/nodes/{node}") for node in (name, f"{name}-theirs"))
    for node in (name, f"{name}-theirs"):
        api("DELETE", f"/api/v1/nodes/{node}")
    assert (ours["spec"].get("unschedulable"), ours["metadata"].get("labels")) == (None, None)
    assert theirs["spec"]["unschedulable"]


@pytest.mark.parametrize(
    ("right", "typed", "message"),
    [
        ("image: none", "imag: none", "For imag, did you mean image?"),
        ("maxReplicas: 3", "maxReplicas: 3, minreplicas: 2", "For minreplicas, did you mean minReplicas?"),
        ("maxReplicas: 3", "maxReplicas: '3'", ".spec.maxReplicas: expected numeric"),
    ],
)
def test_a_slip_that_only_the_server_sees_is_named_before_any_change(workload, client, name, right, typed, message):
    assert message in workload(definition=APP.replace(right, typed))["msg"]
    assert client.get(f"/api/v1/namespaces/{name}", client.task.deadline(9)) is None
