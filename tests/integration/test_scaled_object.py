"""A deployed ScaledObject on the bare control plane, with a stand-in for KEDA."""

import json

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.scaled_object import SCALED_OBJECTS
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._kube.options import Connection
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task
from ansible_collections.scalebench.kube.plugins.modules import hpa_deployed, hpa_measure, manifest

from tests.support.fronts import Queue, front, worker
from tests.support.keda import Keda, scaled_object
from tests.support.kubelet import MERGE
from tests.support.modules import call
from tests.support.rbac import grant, shipped

PASSWORD = "hunter2-of-the-queue"


@pytest.fixture(scope="module")
def keda(plane):
    with Keda(Client(Connection(kubeconfig=str(plane.kubeconfig)), Task())):
        yield


@pytest.fixture
def deployed(keda, plane, client, namespace):
    """The options that name it, for a user with just the shipped roles."""
    options = {"kubeconfig": str(plane.kubeconfig), "namespace": namespace}
    with front(Queue, "127.0.0.1") as queue:
        autoscaler = scaled_object("worker", f"{queue.url}/metric?password={PASSWORD}", 10, pollingInterval=1)
        call(manifest.MODULE, definition=[worker(queue.url, 1), autoscaler], wait=False, **options)
        user = grant(client, shipped("hpa-measure", "hpa-keda", "hpa-keda-change"))
        yield options | {"hpa": "worker", "impersonate_user": user}


def test_a_sweep_changes_the_scaled_object_and_shows_none_of_its_texts(deployed, api, tmp_path):
    path = SCALED_OBJECTS.path(deployed["namespace"], "worker")
    original = api("GET", path)["spec"]
    options = deployed | {"run_id": "one", "needs_service": False, "diff": True}
    change = {"metric_targets": {"targetValue": 4}, "max_replicas": 7}
    changed = call(hpa_deployed.MODULE, hpa_change=change, **options)
    assert changed["changed"]

    run = {"url": "http://127.0.0.1:1", "stages": [{"duration": 1, "rate": 1}], "run_dir": str(tmp_path)}
    measured = call(hpa_measure.MODULE, deployed=True, hpa_spec=changed["hpa_spec"], **deployed | run)
    assert "failed" not in measured, measured["msg"]
    record = (tmp_path / "record.ndjson").read_text()
    (hpa,) = (line["hpa"] for line in map(json.loads, record.splitlines()) if line["type"] == "subject")
    assert (hpa["maxReplicas"], hpa["metrics"][0]["external"]["target"]["averageValue"]) == (7, "4")

    restored = call(hpa_deployed.MODULE, state="restored", **options | {"hpa": "keda-hpa-worker"})
    assert restored["changed"]
    assert api("GET", path)["spec"] == original
    assert PASSWORD not in json.dumps([changed, restored, record])


def test_a_paused_one_is_refused_at_once(deployed, api):
    body = {"metadata": {"annotations": {"autoscaling.keda.sh/paused-replicas": "0"}}}
    api("PATCH", SCALED_OBJECTS.path(deployed["namespace"], "worker"), body=body, content_type=MERGE)
    assert "paused by the annotation" in call(hpa_deployed.MODULE, needs_service=False, **deployed)["msg"]
