import ssl
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from http.client import HTTPSConnection

from ansible_collections.scalebench.kube.plugins.module_utils._eviction.answers import Kind, ask
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.pods import Pod
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._kube.options import Connection
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import PODS
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.disruption import eventually


def test_named_pods_go_once_and_a_namesake_stays(scene):
    first = scene.pod("a")
    scene.pod("b")
    scene.pod("other")
    user = scene.user("list,watch pods", "create pods/eviction", "create events", everywhere=False)
    scene.settle(3)
    pods = ["a", f"{scene.namespace}/a", first, {"name": "b"}, "never"]
    result = scene.evict(pods=pods, impersonate_user=user)
    found = sorted((pod["name"], pod["outcome"], pod["attempts"]) for pod in result["pods"])
    assert found == [("a", "evicted", 1), ("b", "evicted", 1), ("never", "gone", 0)]
    assert scene.evict(pods=pods)["changed"] is False
    scene.pod("a")
    assert scene.evict(pods=result["pods"])["summary"] == {"gone": 3}
    assert sorted(scene.pods()) == ["a", "other"]


def test_selectors_take_the_pods_of_that_moment_and_not_their_replacements(scene):
    scene.app("web", 2)
    scene.pod("other")
    scene.budget("web", maxUnavailable=1)
    scene.settle(3)
    time.sleep(1)  # The server keeps time in whole seconds.
    args = {"label_selectors": ["app=web"], "created_before": datetime.now(UTC).isoformat()}
    assert scene.evict(**args, wait_for_replacements=True)["summary"] == {"evicted": 2}
    assert scene.evict(**args)["changed"] is False
    assert "every pod" in scene.evict(label_selectors=[])["msg"]
    assert len(scene.pods()) == 3


def test_pending_and_unready_pods_pass_a_budget_at_zero(scene):
    for name in ("pending", "unready", "ready"):
        scene.pod(name, labels={"app": "db", "stay": name})
    scene.budget("db", minAvailable=1, selector={})
    scene.settle(1)
    eventually(lambda: scene.pods()["unready"]["status"]["phase"] == "Running")
    assert scene.evict(pods=["pending", "unready"])["summary"] == {"evicted": 2}
    assert "db allows 0 disruptions" in scene.evict(pods=["ready"], check_mode=True)["msg"]


def test_overlapping_budgets_fail_their_pod_without_waiting_and_the_others_go(scene):
    scene.pod("twice")
    scene.pod("free")
    scene.settle(2)  # The controller tells only one of several budgets that a pod has changed.
    for name in ("one", "two"):
        scene.budget(name, minAvailable=0, selector={"matchLabels": {"app": "twice"}})
    scene.settle(2)
    result = scene.evict(pods=["twice", "free"])
    assert result["summary"] == {"failed": 1, "evicted": 1}
    assert result["msg"].startswith("These pods cannot be removed")
    assert "(one, two)" in result["msg"]


def test_the_grace_period_is_passed_on_and_waiting_can_be_cut_short(scene):
    for name in ("a", "b"):
        scene.pod(name, labels={"stay": "terminating"})
    scene.settle(2)
    assert scene.evict(pods=["a"], grace_period=77, wait=False)["pods"][0]["gone_seconds"] is None
    assert scene.evict(pods=["b"], grace_period=1, skip_wait_for_delete_timeout=0.1)["summary"] == {"evicted": 1}
    assert [pod["metadata"]["deletionGracePeriodSeconds"] for pod in scene.pods().values()] == [77, 1]
    assert scene.evict(pods=["a"], wait=False)["changed"] is False


def test_a_permission_that_is_withdrawn_fails_the_task_without_waiting(scene, api, background):
    user = scene.user("list,watch pods", "create pods/eviction")
    scene.pod("db")
    scene.pod("free")
    scene.budget("db", minAvailable=1)
    scene.settle(2)
    running = background(scene.evict, pods=["db", "free"], impersonate_user=user, backoff_max=0.1)
    eventually(lambda: "free" not in scene.pods())
    rules = [{"apiGroups": [""], "verbs": ["list", "watch"], "resources": ["pods"]}]
    scene.patch(f"/apis/rbac.authorization.k8s.io/v1/clusterroles/{user}", {"rules": rules})
    assert running.result()["msg"].startswith("Cannot remove")
    assert 'cannot create resource "pods/eviction"' in running.result()["msg"]


def test_the_real_servers_answers_are_understood(scene, plane, client, api):
    def answer(pod, client=client):
        return ask(client, pod, "evicted", None, 30)

    held = {"finalizers": ["example.com/hold"]}
    free, db, last = (Pod.of(scene.pod(name, metadata=held)) for name in ("free", "db", "last"))
    scene.budget("db", minAvailable=1)
    scene.settle(3)
    assert answer(replace(free, name="never")).kind is Kind.GONE
    assert answer(replace(free, namespace="never")).kind is Kind.GONE
    assert answer(replace(free, uid="of-an-earlier-pod")).kind is Kind.GONE
    assert "deletionTimestamp" not in scene.pods()["free"]["metadata"]
    assert (answer(db).kind, "needs 1 healthy pods and has 1" in answer(db).reason) == (Kind.BUDGET, True)
    nobody = Client(Connection(kubeconfig=str(plane.kubeconfig), impersonate_user="nobody"), Task())
    assert answer(free, nobody).kind is Kind.FORBIDDEN
    assert answer(free).kind is Kind.ACCEPTED

    api("POST", "/api/v1/namespaces", body={"metadata": {"name": f"{scene.namespace}-x", **held}})
    api("DELETE", f"/api/v1/namespaces/{scene.namespace}-x")
    eventually(lambda: "namespace is being deleted" in answer(replace(last, namespace=f"{scene.namespace}-x")).reason)
    scene.patch(f"/api/v1/namespaces/{scene.namespace}-x", {"metadata": {"finalizers": None}})
    for name in scene.pods():
        scene.patch(PODS.path(scene.namespace, name), {"metadata": {"finalizers": None}})


def test_a_server_that_sheds_load_is_left_alone_and_no_budget_is_blamed(scene, plane, client, api, background):
    user = scene.user("list,watch pods", "create pods/eviction")
    root, metadata = "/apis/flowcontrol.apiserver.k8s.io/v1", {"metadata": {"name": user}}
    no_seats = {"nominalConcurrencyShares": 0, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}}
    api(
        "POST",
        f"{root}/prioritylevelconfigurations",
        body=metadata | {"spec": {"type": "Limited", "limited": no_seats}},
    )
    evictions = {"verbs": ["create"], "apiGroups": [""], "resources": ["pods/eviction"], "namespaces": ["*"]}
    rule = {"subjects": [{"kind": "User", "user": {"name": user}}], "resourceRules": [evictions]}
    schema = {"priorityLevelConfiguration": {"name": user}, "matchingPrecedence": 2, "rules": [rule]}
    api("POST", f"{root}/flowschemas", body=metadata | {"spec": schema})
    eventually(lambda: api("GET", f"{root}/flowschemas/{user}").get("status"))
    scene.pod("a")
    scene.settle(1)
    lines = []
    tls = ssl.create_default_context(cafile=plane.ca_cert)
    # A level without seats still serves one request at a time. This one stays, since its body never comes.
    with closing(HTTPSConnection("127.0.0.1", plane.port, context=tls)) as occupant:
        headers = {"Authorization": f"Bearer {plane.token}", "Impersonate-User": user, "Content-Length": "2"}
        occupant.request("POST", f"{PODS.path(scene.namespace, 'none')}/eviction", headers=headers)
        seated = f'current_executing_requests{{flow_schema="{user}",priority_level="{user}"}} 1'
        eventually(lambda: seated in client.send("GET", "/metrics").data.decode(), 20)
        running = background(scene.evict, pods=["a"], impersonate_user=user, show=lines.append)
        eventually(lambda: any("throttling" in line for line in lines) or running.done())
    (pod,) = running.result()["pods"]
    assert any("throttling" in line for line in lines)
    assert (pod["outcome"], pod["blocked_seconds"]) == ("evicted", 0)
    assert 2 <= pod["attempts"] <= 1 + pod["gone_seconds"]


def test_a_budget_that_was_charged_for_a_pod_that_stayed_is_explained(scene, client):
    pod = Pod.of(scene.pod("db"))
    scene.pod("peer", labels={"app": "db"})
    scene.budget("db", minAvailable=1)
    scene.settle(2)
    ask(client, replace(pod, uid="other"), "evicted", None, 30)  # The server charges first, and then fails to delete.
    assert "an eviction of this pod that was cut short" in scene.evict(pods=["db"], timeout=2)["msg"]


def test_a_pod_may_be_named_as_kubectl_prints_it(scene, api):
    for name in ("a", "b", "c"):
        scene.pod(name)
    user = scene.user("list,watch pods", "create pods/eviction", everywhere=False)
    scene.settle(3)
    assert scene.evict(pods=["pod/a"])["summary"] == {"evicted": 1}
    assert scene.evict(pods=["pods/b"], impersonate_user=user)["summary"] == {"evicted": 1}
    api("POST", "/api/v1/namespaces", body={"metadata": {"name": "po"}})
    assert [(pod["namespace"], pod["outcome"]) for pod in scene.evict(pods=["po/c"])["pods"]] == [("po", "gone")]
    assert list(scene.pods()) == ["c"]


def test_a_misspelt_namespace_is_an_error_even_without_permission_to_read_namespaces(scene):
    scene.pod("a")
    user = scene.user("list,watch pods", "create pods/eviction")
    scene.settle(1)
    for who in ({}, {"impersonate_user": user}):
        for what in ({"pods": ["a", "shpo/a"]}, {"namespace": "shpo", "label_selectors": ["app=a"]}):
            assert "has no namespace shpo" in scene.evict(**who, **what)["msg"]
        assert scene.evict(pods=["never"], **who)["summary"] == {"gone": 1}
    assert scene.evict(pods=[{"namespace": "deleted", "name": "a", "uid": "1"}])["summary"] == {"gone": 1}
    assert list(scene.pods()) == ["a"]
