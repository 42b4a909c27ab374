import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._eviction import order
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.view import NARROW_WATCHES
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import NODES, PODS, is_true

from tests.support.disruption import Witness, eventually, eviction_requests
from tests.support.kubelet import Kubelet

PROTECTED = {"annotations": {"karpenter.sh/do-not-disrupt": "true"}}
DRAINER = ("get,patch nodes", "list,watch pods", "create pods/eviction")


def outcomes(result):
    """By app, for pods whose name has no hyphen of its own."""
    return {pod["name"].split("-")[0]: pod["outcome"] for pod in result["pods"]}


def test_a_drain_keeps_the_budget_wastes_no_request_and_is_idempotent(scene, client):
    scene.app("web", 6)
    scene.budget("web", maxUnavailable=2)
    scene.settle(6)
    scene.kubelet.ready_after, scene.kubelet.stop_after = 0.2, 0.1
    before, uids = eviction_requests(client), {pod["metadata"]["uid"] for pod in scene.pods().values()}
    with Witness(client, scene.namespace) as witness:
        result = scene.drain(diff=True, backoff_max=60)
        assert scene.pods(scene.node) == {}
    assert (result["changed"], result["summary"], result["warnings"]) == (True, {"evicted": 6}, [])
    assert witness.fewest["web"] >= 4
    assert eviction_requests(client) - before == sum(pod["attempts"] for pod in result["pods"]) == 6
    last = max(result["pods"], key=lambda pod: pod["gone_at"])
    assert 0 < last["blocked_seconds"] < last["gone_seconds"]
    assert last["budgets"] == ["web"]
    assert result["nodes"][0]["drained"]
    assert result["diff"]["after"] == f"node {scene.node}: cordoned\n"
    assert sorted(event["involvedObject"]["uid"] for event in scene.events("Evicted")) == sorted(uids)
    assert scene.drain()["changed"] is False
    assert [scene.drain(state=state)["changed"] for state in ("cordon", "uncordon", "uncordon")] == [False, True, False]
    assert scene.cordoned() == []


def test_many_nodes_share_one_watch_and_pods_elsewhere_stay(scene, client):
    scene.app("web", 2)
    scene.budget("web", maxUnavailable=1)
    scene.pod("bystander", nodeName=scene.spare)
    scene.settle(3)
    empty = [f"{scene.namespace}-{number}" for number in range(NARROW_WATCHES)]
    with Kubelet(client, f"{scene.namespace}-more", empty):
        result = scene.drain(nodes=[*empty, scene.node])
    assert (result["summary"], scene.pods(scene.node)) == ({"evicted": 2}, {})
    assert [node["drained"] for node in result["nodes"]] == [True] * (NARROW_WATCHES + 1)
    assert "bystander" in scene.pods(scene.spare)


def test_the_filters_refuse_before_anything_changes(scene, api):
    scene.pod("bare")
    scene.app("scratch", 1, volumes=[{"name": "tmp", "emptyDir": {}}])
    scene.pod("done")
    static = {"annotations": {"kubernetes.io/config.mirror": "x"}}
    scene.pod("static", metadata=static, nodeName=scene.node)
    spec = {"selector": {"matchLabels": {"app": "agent"}}, "template": scene.template("agent")}
    api(
        "PATCH",
        NODES.path(name=scene.node),
        body={"metadata": {"labels": {"agent": scene.namespace}}},
        content_type="application/merge-patch+json",
    )
    spec["template"]["spec"]["nodeSelector"] = {"agent": scene.namespace}
    api(
        "POST",
        f"/apis/apps/v1/namespaces/{scene.namespace}/daemonsets",
        body={"metadata": {"name": "agent"}, "spec": spec},
    )
    scene.settle(5)
    scene.kubelet.set_status("done", phase="Succeeded", ready=False)

    result = scene.drain(ignore_daemonsets=False)
    assert (result["failed"], result["changed"], scene.cordoned(), len(scene.pods())) == (True, False, [], 5)
    assert all(option in result["msg"] for option in ("set force", "set delete_emptydir_data", "set ignore_daemonsets"))
    assert "/done" not in result["msg"]
    result = scene.drain(force=True, delete_emptydir_data=True)
    left = dict.fromkeys(("static", "agent"), "skipped")
    assert outcomes(result) == dict.fromkeys(("bare", "scratch", "done"), "evicted") | left


def test_a_timeout_names_the_pods_and_the_counts_and_can_uncordon(scene, api):
    scene.app("db", 2)
    scene.budget("db", minAvailable=2)
    scene.app("batch", 1, metadata=PROTECTED)
    scene.app("free", 1)
    scene.app("dns", 1, priorityClassName="system-cluster-critical")
    scene.app("held", 1, metadata={"finalizers": ["example.com/hold"]})
    scene.settle(6)
    scene.drain(nodes=[scene.second], state="cordon")
    lines = []
    result = scene.drain(nodes=[scene.node, scene.second], timeout=3, uncordon_on_failure=True, show=lines.append)
    expected = {"db": "blocked", "batch": "blocked", "free": "evicted", "dns": "pending", "held": "terminating"}
    assert (result["failed"], result["changed"], outcomes(result)) == (True, True, expected)
    assert all(pod["name"] in result["msg"] for pod in result["pods"] if pod["outcome"] != "evicted")
    for words in ("db allows 0 disruptions (2 healthy, 2 needed, 2 expected)", "do-not-disrupt", "example.com/hold"):
        assert words in result["msg"]
    assert any("of 6 pods gone" in line for line in lines)
    assert scene.cordoned() == [scene.second]
    about = [each["involvedObject"] for each in scene.events("FailedDraining", "default")]
    uid = api("GET", NODES.path(name=scene.node))["metadata"]["uid"]
    assert [each["uid"] for each in about if each["name"].startswith(scene.namespace)] == [uid]


def test_late_pods_are_caught_and_critical_pods_go_last(scene, background):
    scene.pod("batch", metadata=PROTECTED)
    scene.app("dns", 1, priorityClassName="system-cluster-critical")
    scene.settle(2)
    scene.kubelet.stop_after = 0.2
    running = background(scene.drain, force=True)
    eventually(scene.cordoned)
    scene.pod("late", nodeName=scene.node)
    eventually(lambda: "late" not in scene.pods())
    assert len(scene.pods(scene.node)) == 2
    scene.patch(PODS.path(scene.namespace, "batch"), {"metadata": {"annotations": None}})
    pods = {pod["name"].split("-")[0]: pod for pod in running.result()["pods"]}
    assert outcomes(running.result()) == dict.fromkeys(("batch", "dns", "late"), "evicted")
    assert pods["dns"]["accepted_at"] > pods["batch"]["gone_at"]


@pytest.mark.parametrize("tolerations", [[], [{"operator": "Exists"}]])
def test_a_pod_that_keeps_coming_back_is_not_chased_for_ever(scene, tolerations):
    scene.app("pinned", 1, nodeName=scene.node, tolerations=tolerations)
    scene.settle(1)
    scene.kubelet.stop_after = 0.5
    result = scene.drain()
    assert "put a pod back on the node 3 times" in (result["warnings"][0] if tolerations else result["msg"])


def test_nodes_are_all_cordoned_and_then_emptied_in_turn_until_replacements_are_ready(scene):
    scene.app("one", 2)
    scene.app("two", 2)
    scene.settle(4)
    scene.pod("bare", nodeName=scene.second)
    scene.settle(5)
    scene.kubelet.ready_after = 0.5
    result = scene.drain(nodes=[scene.node, scene.second], node_concurrency=1, wait_for_replacements=True, force=True)
    assert result["summary"] == {"evicted": 5}
    *first, bare = sorted(result["pods"], key=lambda pod: pod["accepted_at"])
    assert bare["name"] == "bare"
    assert bare["accepted_at"] > first[0]["accepted_at"] + 0.5
    assert [is_true(pod, "Ready") for pod in scene.pods(scene.spare).values()] == [True] * 4


def test_a_replacement_is_not_waited_for_once_its_controller_wants_none(scene, background):
    scene.app("web", 1)
    scene.settle(1)
    scene.kubelet.targets = []
    running = background(scene.drain, wait_for_replacements=True)
    eventually(lambda: scene.pods() and not scene.pods(scene.node))
    assert not running.done()
    scene.patch(f"{scene.replica_sets}/web", {"spec": {"replicas": 0}})
    assert running.result()["summary"] == {"evicted": 1}
    assert "failed" not in running.result()


@pytest.mark.parametrize("option", [{"delete_after": 0.5}, {"disable_eviction": True}])
def test_only_an_explicit_option_bypasses_a_budget(scene, client, option):
    scene.app("db", 2)
    scene.budget("db", maxUnavailable=0)
    scene.settle(2)
    assert scene.drain(check_mode=True, **option)["summary"] == {"deleted": 2}
    assert len(scene.pods(scene.node)) == 2
    with Witness(client, scene.namespace) as witness:
        result = scene.drain(**option)
    assert result["summary"] == {"deleted": 2}
    assert all(pod["gone_seconds"] >= option.get("delete_after", 0) for pod in result["pods"])
    assert witness.fewest["db"] < 2


def test_check_mode_plans_and_predicts_what_can_never_succeed(scene):
    for name in ("web", "db", "twice"):
        scene.app(name, 2)
    scene.app("batch", 1, metadata=PROTECTED)
    scene.settle(7)  # The controller tells only one of several budgets that a pod has changed.
    scene.budget("web", maxUnavailable=1)
    scene.budget("db", minAvailable="100%")
    scene.budget("twice", maxUnavailable=1)
    scene.budget("again", maxUnavailable=1, selector={"matchLabels": {"app": "twice"}})
    scene.settle(7)
    before = scene.pods()
    result = scene.drain(check_mode=True)
    assert outcomes(result) == {"web": "evicted", "db": "blocked", "twice": "failed", "batch": "blocked"}
    assert "cannot open even with every pod healthy" in result["msg"]
    assert "(again, twice)" in result["msg"]
    result = scene.drain(check_mode=True, diff=True, pod_selectors="app in (web,batch)", ignore_do_not_disrupt=True)
    assert (result["changed"], result["summary"], result.get("failed")) == (True, {"evicted": 3}, None)
    assert result["diff"]["before"].count("pod ") == 3
    result = scene.drain(
        check_mode=True, node_selectors=["scene"], pod_selectors=["app=web"], namespace=scene.namespace
    )
    assert result["summary"] == {"evicted": 1, "blocked": 1}
    assert (scene.pods(), scene.cordoned(), scene.events("Evicted")) == (before, [], [])


def test_without_sight_of_budgets_backoff_finishes_the_job(scene, client):
    user = scene.user(*DRAINER)
    scene.app("web", 3)
    scene.budget("web", maxUnavailable=1)
    scene.settle(3)
    scene.kubelet.ready_after = 0.2
    with Witness(client, scene.namespace) as witness:
        result = scene.drain(impersonate_user=user, backoff_max=0.4)
    assert (result["summary"], witness.fewest) == ({"evicted": 3}, {"web": 2})
    assert max(pod["attempts"] for pod in result["pods"]) > 1
    assert ['cannot create resource "events"' in warning for warning in result["warnings"]] == [True]


def test_a_missing_permission_or_node_is_named_before_anything_changes(scene):
    cases = {
        "create pods/eviction in the namespace": scene.user(*DRAINER[:2]),
        "watch pods in all namespaces": scene.user(DRAINER[0], "list pods", DRAINER[2]),
        'cannot patch resource "nodes"': scene.user("get nodes", *DRAINER[1:]),
    }
    drainer = scene.user(*DRAINER)
    scene.app("web", 1)
    scene.settle(1)
    for words, user in cases.items():
        for check_mode in (True, False):
            assert words in scene.drain(impersonate_user=user, check_mode=check_mode)["msg"]
    assert "delete pods in" in scene.drain(impersonate_user=drainer, delete_after=1)["msg"]
    assert "has no node typo" in scene.drain(nodes=[scene.node, "typo"])["msg"]
    assert "No node matches" in scene.drain(node_selectors=["no=such"])["msg"]
    assert "would select every node" in scene.drain(node_selectors=[""])["msg"]
    assert "answered 400" in scene.drain(pod_selectors=["a b c"])["msg"]
    assert (scene.cordoned(), len(scene.pods(scene.node))) == ([], 1)


def test_a_drain_outlasts_a_restart_of_its_api_server(scene, plane, client, background):
    user = scene.user(*DRAINER, "list,watch poddisruptionbudgets")
    scene.app("web", 4)
    scene.budget("web", maxUnavailable=1)
    host = plane.start_spare_api_server()
    scene.settle(4)
    scene.kubelet.targets = []
    try:
        with Witness(client, scene.namespace) as witness:
            running = background(scene.drain, host=host, impersonate_user=user, events=False, timeout=120)
            eventually(lambda: len(scene.pods(scene.node)) == 3)
            plane.stop_spare_api_server()
            scene.kubelet.targets = [scene.spare]
            plane.start_spare_api_server()
            result = running.result()
    finally:
        plane.stop_spare_api_server()
    assert (result.get("msg"), result["summary"]) == (None, {"evicted": 4})
    assert (witness.fewest, witness.gaps) == ({"web": 3}, 0)


def test_a_budget_that_opens_only_after_a_critical_pod_has_left_is_no_deadlock(scene, background, monkeypatch):
    monkeypatch.setattr(order, "STUCK_SECONDS", 0.2)
    scene.pod("db")
    scene.budget("db", minAvailable=1)
    scene.pod("storage", priorityClassName="system-node-critical")
    scene.settle(2)
    assert outcomes(scene.drain(force=True, strict_order=True, timeout=1)) == {"db": "blocked", "storage": "pending"}
    running = background(scene.drain, force=True)
    eventually(lambda: "storage" not in scene.pods(), 30)
    scene.patch(f"{scene.budgets}/db", {"spec": {"minAvailable": 0}})
    assert running.result()["summary"] == {"evicted": 2}


def test_a_node_may_be_named_as_kubectl_prints_it_and_a_misspelt_namespace_is_an_error(scene):
    result = scene.drain(namespace="no-such")
    assert ("has no namespace no-such" in result["msg"], scene.cordoned()) == (True, [])
    assert scene.drain(nodes=[f"node/{scene.node}"], namespace=scene.namespace)["nodes"][0]["drained"]
