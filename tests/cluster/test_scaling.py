"""One cluster whose nodes come and go. The tests run in order, and the last one removes it."""

import json
import os
import signal
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._local import image_build
from ansible_collections.scalebench.kube.plugins.module_utils._local.site import Site

from tests.cluster import snapshot
from tests.cluster.driver import Cluster, call, eventually, succeed
from tests.support import playbook

NAME = "test-scaling"
SITE = Site(NAME, Path("/var/lib"))
SETTINGS = {"max_nodes": 2, "node_cpu": 0.3, "node_memory": "1Gi", "node_idle_time": 2, "hpa_sync_period": 7}


@pytest.fixture(scope="module")
def before():
    succeed(name=NAME, state="absent")
    return snapshot.take()


@pytest.fixture(scope="module")
def cluster(before, tmp_path_factory):
    """Started from Ansible's zip, by `async`. The zip and the user's image are gone before a node is added."""
    scratch = tmp_path_factory.mktemp("cluster")
    (scratch / "root").mkdir()
    image_build.pack(scratch / "root", "mine:1", {}, scratch / "mine.tar")
    options = {"name": NAME, "images": [str(scratch / "mine.tar")], **SETTINGS}
    play = f"""
vars: {{ansible_python_interpreter: "{{{{ ansible_playbook_python }}}}", ansible_async_dir: "{scratch}"}}
tasks:
  - {{scalebench.kube.local_cluster: {json.dumps(options)}, async: 900, poll: 1}}
  - {{scalebench.kube.local_cluster: {{name: {NAME}}}, async: 900, poll: 1, register: same, failed_when: same.changed}}
"""
    try:
        code, output = playbook.run_tasks(play, cwd=scratch, timeout=900)
        assert code == 0, output
        (scratch / "mine.tar").unlink()
        yield Cluster({"name": NAME}, succeed(name=NAME), scratch)
    finally:
        succeed(name=NAME, state="absent")


def deploy(cluster, replicas):
    """One pod fills a node."""
    container = {"name": "main", "image": cluster.result["workload_image"], "command": ["sleep", "600"]}
    pod = {"containers": [container | {"resources": {"requests": {"cpu": "200m"}}}], "terminationGracePeriodSeconds": 0}
    template = {"metadata": {"labels": {"app": "a"}}, "spec": pod}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": "a"}}, "template": template}
    deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}, "spec": spec}
    cluster.kubectl("apply", "-f-", stdin=json.dumps(deployment))


def nodes(cluster):
    return [node["metadata"]["name"] for node in cluster.get("nodes")["items"]]


def wait_for_pods(cluster, count):
    eventually(f"{count} pods", lambda: cluster.get("deployment", "a")["status"].get("readyReplicas") == count)


def events(cluster, reason):
    return [each["message"] for each in cluster.get("events", f"--field-selector=reason={reason}")["items"]]


def test_a_call_keeps_what_it_does_not_name(cluster):
    assert not cluster.result["changed"]
    kept = cluster.result["diff"]["after"]
    assert {name: kept[name] for name in SETTINGS} == SETTINGS | {"node_cpu": "300m", "node_memory": "1024Mi"}
    assert succeed(name=NAME, hpa_sync_period=15, check_mode=True)["changed"]
    assert "max_nodes must be from nodes, which is 3" in call(name=NAME, nodes=3)["msg"]


def test_a_node_has_its_size(cluster):
    allocatable = cluster.get("node", "node-1")["status"]["allocatable"]
    assert (allocatable["cpu"], allocatable["memory"]) == ("300m", "1Gi")


def test_a_node_that_was_starting_when_the_autoscaler_was_killed_is_made_anew(cluster):
    deploy(cluster, 3)
    half_made = eventually("a new node", SITE.machine("node-2").find_init)
    for pid in SITE.autoscaler.processes():
        os.kill(pid, signal.SIGKILL)
    eventually("its end", lambda: not SITE.autoscaler.processes())
    assert cluster.change()["changed"]
    wait_for_pods(cluster, 2)
    assert SITE.machine("node-2").pid != half_made


def test_the_pods_are_told_and_the_new_node_has_the_users_image(cluster):
    assert "pod triggered scale-up: [{local 1->2 (max: 2)}]" in events(cluster, "TriggeredScaleUp")
    assert "max_nodes of 2" in events(cluster, "NotTriggerScaleUp")[0]
    images = cluster.get("node", "node-2")["status"]["images"]
    assert "docker.io/library/mine:1" in [name for image in images for name in image["names"]]
    result = cluster.change()
    assert (result["changed"], result["nodes"], nodes(cluster)) == (False, ["node-1"], ["node-1", "node-2"])


def test_an_idle_node_is_drained_and_removed(cluster):
    (first,) = cluster.get("pods", "--field-selector=spec.nodeName=node-1")["items"]
    deploy(cluster, 2)
    cluster.kubectl("annotate", "pod", first["metadata"]["name"], "controller.kubernetes.io/pod-deletion-cost=-1")
    deploy(cluster, 1)
    eventually("the node to go", lambda: nodes(cluster) == ["node-1"])
    wait_for_pods(cluster, 1)
    assert events(cluster, "Evicted") == ["Evicted pod"]
    assert not SITE.machine("node-2").cgroup.directories() and not SITE.machine("node-2").directory.exists()


def test_absent_leaves_the_host_as_it_was_while_a_node_starts(cluster, before):
    deploy(cluster, 2)
    eventually("a new node", SITE.machine("node-2").find_init)
    assert succeed(name=NAME, state="absent")["changed"]
    assert snapshot.changes_since(before) == {}
