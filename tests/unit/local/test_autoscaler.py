"""The decisions of the local node autoscaler, on objects as the API gives them."""

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._local.autoscaler.decide import (
    Node,
    Pod,
    idle_nodes,
    new_node_like,
    requests_of,
    scale_up,
)

UNSCHEDULABLE = [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]


def container(cpu, **more):
    return {"resources": {"requests": {"cpu": cpu}}, **more}


def node(name, ready="True", **spec):
    metadata = {"name": name, "labels": {"kubernetes.io/os": "linux", "kubernetes.io/hostname": name}}
    allocatable = {"cpu": "1", "memory": "1Gi", "pods": "4"}
    status = {"allocatable": allocatable, "conditions": [{"type": "Ready", "status": ready}]}
    return Node.of({"metadata": metadata, "spec": spec, "status": status})


def pod(name, cpu, on=None, owner="ReplicaSet", annotations=None, nominated=None, **spec):
    owners = [{"kind": owner, "controller": True}] if owner else []
    metadata = {"namespace": "a", "name": name, "uid": name, "ownerReferences": owners, "annotations": annotations}
    status = {"conditions": [] if on else UNSCHEDULABLE, "nominatedNodeName": nominated}
    spec = {"containers": [container(cpu)], "nodeName": on, **spec}
    return Pod.of({"metadata": metadata, "spec": spec, "status": status})


def grow(*pods, nodes=None, most=7):
    nodes = nodes or [node("n1")]
    plan = scale_up(nodes, pods, new_node_like(nodes[0], pods), most)
    return plan.nodes, *([each.name for each in part] for part in (plan.pods, plan.unfit, plan.over_the_limit))


FULL = pod("full", "1", on="n1")


def test_waiting_pods_are_packed_onto_as_few_nodes_as_the_limit_allows():
    pods = [FULL, pod("a", "400m"), pod("b", "600m"), pod("c", "400m"), pod("d", "600m")]
    assert grow(*pods) == (2, ["b", "d", "a", "c"], [], [])
    assert grow(*pods, most=1) == (1, ["b", "a"], [], ["d", "c"])


def test_the_number_of_pods_counts_too():
    assert grow(FULL, *(pod(f"p{number}", "1m") for number in range(5)))[0] == 2


def test_a_node_on_its_way_is_not_asked_for_again():
    assert grow(FULL, pod("a", "1"), nodes=[node("n1"), node("coming")])[0] == 0


@pytest.mark.parametrize(
    "closed", [{"unschedulable": True}, {"ready": "Unknown"}, {"taints": [{"key": "a", "effect": "NoSchedule"}]}]
)
def test_room_on_a_node_that_takes_no_pods_does_not_count(closed):
    assert grow(pod("a", "1"), nodes=[node("n1", **closed)])[0] == 1


def test_no_node_is_added_for_a_pod_that_it_would_not_take():
    daemon = pod("agent", "200m", on="n1", owner="DaemonSet")
    pods = [daemon, pod("big", "900m"), pod("picky", "1m", nodeSelector={"disk": "ssd"})]
    assert grow(*pods) == (0, [], ["big", "picky"], [])
    assert grow(FULL, pod("a", "1", nodeSelector={"kubernetes.io/os": "linux"}))[0] == 1


def test_a_preempted_spare_pod_gets_the_node_and_an_expendable_one_does_not():
    preempting = pod("web", "1", nominated="n1")
    assert grow(preempting, pod("spare", "1", priority=-1)) == (1, ["spare"], [], [])
    assert grow(preempting, pod("batch", "1", priority=-11)) == (0, [], [], [])


@pytest.mark.parametrize(
    ("spec", "millicores"),
    [
        ({"initContainers": [container("500m")]}, 500),
        ({"initContainers": [container("50m", restartPolicy="Always")]}, 150),
        ({"initContainers": [container("50m", restartPolicy="Always"), container("500m")]}, 550),
        ({"overhead": {"cpu": "0.01"}}, 110),
        ({"resources": {"requests": {"cpu": "2"}}}, 2000),
    ],
)
def test_requests_count_as_for_the_scheduler(spec, millicores):
    assert requests_of({"containers": [container("100m"), {}], **spec})["cpu"] == millicores


def idle(*pods):
    return idle_nodes([node("n1"), node("n2"), node("n3")], pods, ["n2", "n3"])


def test_nodes_are_idle_only_if_all_their_pods_fit_on_those_that_stay():
    assert idle(FULL, pod("agent", "1m", on="n2", owner="DaemonSet")) == ["n2", "n3"]
    assert idle(pod("a", "500m", on="n2"), pod("b", "500m", on="n3")) == ["n2", "n3"]
    assert idle(FULL, pod("a", "500m", on="n2"), pod("b", "500m", on="n3")) == ["n2"]
    assert idle(FULL, pod("a", "600m", on="n2"), pod("b", "600m", on="n3")) == []


def test_a_node_stays_for_a_pod_that_is_about_to_be_bound():
    assert idle(FULL, pod("a", "1")) == ["n2"]
    assert idle(FULL, pod("never", "2")) == ["n2", "n3"]


@pytest.mark.parametrize(
    "held",
    [
        {"owner": None},
        {"annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}},
        {"annotations": {"karpenter.sh/do-not-disrupt": "true"}},
        {"nodeSelector": {"kubernetes.io/hostname": "n2"}},
    ],
)
def test_a_pod_that_cannot_move_keeps_its_node(held):
    assert idle(pod("a", "1m", on="n2", **held)) == ["n3"]
