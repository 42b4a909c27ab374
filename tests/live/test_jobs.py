"""Batch Jobs in real containers."""

import pytest
from ansible_collections.scalebench.kube.plugins.modules.job import MODULE

from tests.support.jobs import batch_job
from tests.support.modules import call

# All on one stream, since the order of two in a log is not fixed.
CRASH = "[print('line', n) for n in range(50)]; print('no such table: orders'); raise SystemExit(1)"
RUNNING = {"success": [{"field": "status.ready", "values": [1]}]}


@pytest.fixture
def job(cluster, api, namespace):
    def job(name, timeout=120, options=None, **spec):
        definition = batch_job(name, **{"image": cluster["workload_image"]} | spec)
        common = {"kubeconfig": cluster["kubeconfig"], "namespace": namespace, "timeout": timeout}
        return call(MODULE, definition=definition, **common | (options or {}))

    yield job
    api("DELETE", f"/api/v1/namespaces/{namespace}")


def test_jobs_end_and_say_why(job, cluster, api, namespace):
    init = {"name": "prepare", "image": cluster["workload_image"], "command": ["python3", "-c", CRASH]}
    cases = {
        "good": {"options": {"cleanup": "on_success"}},
        "serving": {"script": "import time; time.sleep(300)", "options": RUNNING | {"cleanup": "on_success"}},
        "bad": {"script": CRASH, "options": {"log_lines": 3}},
        "init": {"pod": {"initContainers": [init]}},
    }
    for name, case in cases.items():  # So that they run side by side.
        assert job(name, **case | {"options": {"wait": False}})["action"] == "created"
    good, serving, bad, init = (job(name, **case) for name, case in cases.items())
    assert (good["job"]["state"], serving["job"]["state"]) == ("Complete", "Running")
    assert "failed" not in good | serving
    assert bad["job"]["pods"][0]["log"] == ["line 48", "line 49", "no such table: orders"]
    assert "container prepare exited with 1" in init["msg"]
    for result in (bad, init):
        assert "| no such table: orders" in result["msg"]
    left = {
        pod["metadata"]["labels"]["job-name"] for pod in api("GET", f"/api/v1/namespaces/{namespace}/pods")["items"]
    }
    assert left == {"bad", "init"}


def test_the_log_of_a_pod_that_the_controller_deletes(job):
    slow = {"script": "print('epoch 1'); import time; time.sleep(300)", "pod": {"terminationGracePeriodSeconds": 5}}
    assert job("slow", options=RUNNING, **slow)["job"]["state"] == "Running"
    late = job("slow", activeDeadlineSeconds=1, **slow)
    assert "failed: DeadlineExceeded" in late["msg"]
    assert "| epoch 1" in late["msg"]


def test_a_stuck_job_says_why(job):
    def stuck(name, word, **spec):
        assert any(word in job(name, timeout=2, **spec)["msg"] for _ in range(30))

    never = {"name": "main", "image": "localhost/missing:1", "imagePullPolicy": "Never"}
    stuck("image", "ErrImageNeverPull", pod={"containers": [never]})
    stuck("nowhere", "Unschedulable: 0/", pod={"nodeSelector": {"gpu": "yes"}})


def test_the_logs_of_a_successful_job_are_returned_on_request(job):
    quiet = job("talks", script="print('42 rows')")["job"]
    asked = job("talks", script="print('42 rows')", options={"attempt_logs": True})["job"]
    assert (quiet["attempts"], [each["log"] for each in asked["attempts"]]) == ([], [["42 rows"]])
