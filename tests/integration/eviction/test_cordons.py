"""Drains, benchmark stages and people who cordon and uncordon the same node."""

from types import SimpleNamespace

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run import disruption
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.cordon import cordon, uncordon_all
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import NODES, PODS

from tests.support.disruption import eventually
from tests.support.kubelet import MERGE


def kubectl(scene, *, unschedulable):
    """The request of `kubectl cordon` or `kubectl uncordon`."""
    body = {"spec": {"unschedulable": unschedulable or None}}
    query = {"fieldManager": "kubectl"}
    scene.client.once("PATCH", NODES.path(name=scene.node), query=query, body=body, content_type=MERGE)


def marks(scene):
    metadata = scene.client.once("GET", NODES.path(name=scene.node))["metadata"]
    both = metadata.get("labels", {}) | metadata.get("annotations", {})
    return {key: value for key, value in both.items() if key.startswith("scalebench.io/")}


def stage(scene, namespace):
    cordon(scene.client, scene.node, namespace, scene.client.task.deadline(30))


def end_stage(scene, namespace):
    uncordon_all(scene.client, namespace, scene.client.task.deadline(30))


@pytest.fixture
def held_up(scene, background):
    """Start a drain that waits for a pod. Returns a function that lets it end, well or not, and gives its result."""
    scene.pod("batch", metadata={"annotations": {"karpenter.sh/do-not-disrupt": "true"}})
    scene.settle(1)

    def start(**options):
        lines = []
        running = background(scene.drain, force=True, show=lines.append, **options)
        eventually(lambda: any("pods gone" in line for line in lines))

        def finish(*, fail=False):
            if fail:
                for name in ("one", "two"):
                    scene.budget(name, minAvailable=0, selector={})
                scene.settle(1)
            scene.patch(PODS.path(scene.namespace, "batch"), {"metadata": {"annotations": None}})
            return running.result()

        return finish

    return start


def test_a_drain_cordons_again_before_it_calls_a_node_drained(scene, held_up):
    finish = held_up(uncordon_on_failure=True)
    assert scene.drain(state="uncordon")["changed"]
    result = finish()
    assert (result["nodes"][0]["drained"], scene.cordoned(), marks(scene)) == (True, [scene.node], {})
    assert result["warnings"] == [f"{scene.node} was uncordoned during the drain, and was cordoned again."]


def test_a_drain_cordons_again_when_a_pod_lands_and_gives_up_the_fourth_time(scene, held_up):
    finish = held_up()
    for number in range(3):
        kubectl(scene, unschedulable=False)
        scene.pod(f"late-{number}", nodeName=scene.node)
        eventually(lambda: scene.cordoned() and list(scene.pods()) == ["batch"], 10)
    kubectl(scene, unschedulable=False)
    result = finish()
    assert f"Something keeps uncordoning {scene.node}" in result["msg"]
    assert (result["nodes"][0]["drained"], result["nodes"][0]["unschedulable"]) == (False, False)


def test_a_failed_drain_leaves_a_cordon_that_a_second_drain_relies_on(scene, held_up):
    finish = held_up(uncordon_on_failure=True)
    assert scene.drain(pod_selectors=["app=other"])["nodes"][0]["drained"]
    result = finish(fail=True)
    assert f"Still cordoned: {scene.node}. Someone else" in result["msg"]
    assert scene.cordoned() == [scene.node]


def test_the_last_of_several_holders_lifts_the_cordon(scene, held_up):
    stage(scene, "one")
    stage(scene, "two")
    finish = held_up(uncordon_on_failure=True)
    for run in ("two", "one"):
        end_stage(scene, run)
        assert scene.cordoned() == [scene.node]
    assert f"Uncordoned again: {scene.node}" in finish(fail=True)["msg"]
    assert (scene.cordoned(), marks(scene)) == ([], {})


@pytest.mark.parametrize("state", ["drain", "cordon"])
def test_a_stage_leaves_a_cordon_that_a_task_has_asked_for_since(scene, state):
    stage(scene, "run")
    scene.drain(state=state)
    end_stage(scene, "run")
    assert (scene.cordoned(), marks(scene)) == ([scene.node], {})


def test_a_stage_leaves_kubectls_cordon_which_an_explicit_uncordon_lifts(scene):
    stage(scene, "run")
    kubectl(scene, unschedulable=False)
    kubectl(scene, unschedulable=True)
    end_stage(scene, "run")
    assert (scene.cordoned(), marks(scene)) == ([scene.node], {})
    assert (scene.drain(state="uncordon")["changed"], scene.cordoned()) == (True, [])


def test_a_teardown_lifts_the_cordon_of_a_run_of_an_older_version(scene):
    old = {"metadata": {"labels": {"scalebench.io/cordoned-for": "run"}}, "spec": {"unschedulable": True}}
    scene.patch(NODES.path(name=scene.node), old)
    end_stage(scene, "run")
    assert (scene.cordoned(), marks(scene)) == ([], {})


def test_a_stage_cordons_again_until_it_ends(scene, monkeypatch):
    monkeypatch.setattr(disruption, "_RECORDON_SECONDS", 0.1)
    stages = [SimpleNamespace(disrupts=True, drain=scene.node, duration=60)]
    no_pods = SimpleNamespace(objects=lambda source: [])
    with disruption.Disruptor(scene.client, stages, "run", no_pods) as disruptor:
        disruptor.after({"type": "stage", "number": 1})
        eventually(scene.cordoned, 10)
        kubectl(scene, unschedulable=False)
        eventually(scene.cordoned, 10)
    assert (scene.cordoned(), marks(scene)) == ([], {})
