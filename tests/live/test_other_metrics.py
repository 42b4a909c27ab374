"""The real HPA controller on metrics that a test adapter serves, with a stand-in for KEDA's activation.

The runs mostly wait, so they all start together, each in a namespace of its own.
"""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from ansible_collections.scalebench.kube.plugins.modules import hpa_measure, hpa_report, manifest

from tests.support.adapter import Adapter, client_of, host_address
from tests.support.fronts import Queue, front, worker
from tests.support.keda import Keda, define, scaled_object
from tests.support.kubelet import MERGE
from tests.support.modules import call
from tests.support.rbac import grant, shipped

PASSWORD = "hunter2-of-the-queue"


class Scene:
    def __init__(self, cluster, client, adapter, directory):
        self.client, self.adapter, self.directory = client, adapter, directory
        self.address = host_address(cluster)
        self.namespace = f"t-{secrets.token_hex(4)}"
        self.options = {"kubeconfig": cluster["kubeconfig"], "namespace": self.namespace}
        self.shown = []

    @contextmanager
    def queue(self):
        self.client.once("POST", "/api/v1/namespaces", body={"metadata": {"name": self.namespace}})
        try:
            with front(Queue, self.address) as server:
                self.server = server
                yield server
        finally:
            self.client.once("DELETE", f"/api/v1/namespaces/{self.namespace}")

    def apply(self, *objects):
        result = call(manifest.MODULE, definition=list(objects), wait=False, **self.options)
        assert "failed" not in result, result["msg"]

    def measure(self, stages, **settings):
        run = {"hpa": "worker", "url": self.server.url, "run_dir": str(self.directory), "ready_timeout": 120}
        if settings:
            run["tail_timeout"] = 60
            run["impersonate_user"] = grant(self.client, shipped("hpa-measure", "hpa-keda", "hpa-metrics"))
        result = call(
            hpa_measure.MODULE, show=self.shown.append, stages=stages, settings=settings, **run | self.options
        )
        assert "failed" not in result, result["msg"]
        self.summary = call(hpa_report.MODULE, run_dir=str(self.directory))["summary"]
        return self


def hpa(target, *metrics):
    spec = {"scaleTargetRef": target | {"name": "worker"}, "maxReplicas": 3, "metrics": list(metrics)}
    return {
        "apiVersion": "autoscaling/v2",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "worker"},
        "spec": spec,
    }


def workers_from_zero(scene):
    with scene.queue() as queue:
        url = f"{queue.url}/metric?password={PASSWORD}"
        autoscaler = scaled_object("worker", url, 10, pollingInterval=1, cooldownPeriod=2, maxReplicaCount=2)
        scene.apply(worker(queue.url, 0.1), autoscaler)
        stages = [{"duration": 2, "rate": 0}, {"duration": 3, "rate": 25}, {"duration": 19, "rate": 0}]
        return scene.measure(stages, objective_metric_limit=20)


def stateful_set(scene):
    with scene.queue() as queue:
        scene.adapter.pods[scene.namespace, "jobs"] = lambda pod: min(len(queue.arrivals), 40)
        per_pod = {"metric": {"name": "jobs"}, "target": {"type": "AverageValue", "averageValue": "20"}}
        of_container = {"name": "cpu", "container": "worker", "target": {"type": "AverageValue", "averageValue": "1"}}
        metrics = ({"type": "ContainerResource", "containerResource": of_container}, {"type": "Pods", "pods": per_pod})
        scene.apply(
            worker(queue.url, 1, "StatefulSet"), hpa({"apiVersion": "apps/v1", "kind": "StatefulSet"}, *metrics)
        )
        return scene.measure([{"duration": 3, "rate": 1}, {"duration": 17, "rate": 20}])


def custom_kind(scene):
    """Its replicas are in spec.pool.size, and the HPA names a version that is not served. No operator acts on it."""
    paths = {"specReplicasPath": ".spec.pool.size", "statusReplicasPath": ".status.size"}
    definition = define(scene.client, "test.example", "Pool", "v2", scale=paths | {"labelSelectorPath": ".status.pods"})
    try:
        with scene.queue() as queue:
            scene.adapter.objects[scene.namespace, "services", "inbox", "depth"] = lambda: queue.waiting
            described = {"describedObject": {"apiVersion": "v1", "kind": "Service", "name": "inbox"}}
            depth = described | {"metric": {"name": "depth"}, "target": {"type": "AverageValue", "averageValue": "20"}}
            pool = {"apiVersion": "test.example/v2", "kind": "Pool", "metadata": {"name": "worker"}}
            autoscaler = hpa({"apiVersion": "test.example/v1", "kind": "Pool"}, {"type": "Object", "object": depth})
            scene.apply(worker(queue.url, 1), pool | {"spec": {"pool": {"size": 1}}}, autoscaler)
            path = f"/apis/test.example/v2/namespaces/{scene.namespace}/pools/worker/status"
            scene.client.once("PATCH", path, body={"status": {"size": 1, "pods": "app=worker"}}, content_type=MERGE)
            return scene.measure([{"duration": 10, "rate": 20}])
    finally:
        scene.client.once("DELETE", definition)


@pytest.fixture(scope="module")
def runs(cluster, tmp_path_factory):
    client = client_of(cluster["kubeconfig"])
    with (
        Adapter(client, host_address(cluster), tmp_path_factory.mktemp("adapter")) as adapter,
        Keda(client, adapter),
        ThreadPoolExecutor() as pool,
    ):
        yield {
            play: pool.submit(play, Scene(cluster, client, adapter, tmp_path_factory.mktemp("run")))
            for play in (workers_from_zero, stateful_set, custom_kind)
        }


def test_workers_wake_for_a_queue_drain_it_and_go_back_to_zero(runs):
    scene = runs[workers_from_zero].result()
    summary, queue = scene.summary, scene.server
    assert len(queue.arrivals) == 75, "nothing but the load was sent, since a probe would wake it"
    assert (summary["replicas"]["start"], summary["replicas"]["peak"]) == (0, 2)
    assert {each["cause"] for each in summary["scalings"]} == {"autoscaler"}
    (cold_start,) = summary["cold_starts"]
    assert cold_start["at_s"] == pytest.approx(2, abs=0.01)
    assert 0 < cold_start["activation_s"] < cold_start["cold_ready_s"]
    assert cold_start["reason_codes"]["cold_start_s"] == "not_applicable"
    assert cold_start["to_zero_s"] > 2

    assert summary["requests"]["failed"] == 0
    assert summary["outside_objective_s"] >= 2
    assert queue.peak - 25 <= summary["scaling_metric"]["metric_peak"] <= queue.peak
    assert summary["scaling_metric"]["metric_drain_s"] > 0
    assert any("s0-metric-api-waiting" in line and "active" in line for line in scene.shown)
    written = [path.read_text() for path in scene.directory.iterdir() if path.is_file()]
    assert PASSWORD not in json.dumps([written, scene.shown])


def test_a_stateful_set_scales_on_the_higher_of_its_metrics(runs):
    summary = runs[stateful_set].result().summary
    first = summary["scalings"][0]
    assert (first["cause"], first["metric"], first["replicas_before"]) == ("autoscaler", "jobs", 1)
    assert first["first_ready_s"] > 0
    assert summary["interferences"] == []


def test_a_custom_kind_is_followed_in_its_own_field_and_version(runs):
    summary = runs[custom_kind].result().summary
    assert (summary["replicas"]["start"], summary["replicas"]["peak"]) == (1, 3)
    assert {(each["cause"], each["metric"]) for each in summary["scalings"]} == {("autoscaler", "depth")}
    assert summary["scaling_metric"]["metric_peak"] > 60
