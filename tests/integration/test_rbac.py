"""The roles in rbac/ suffice, every verb in them is used, and a module fails without any rule that is not optional."""

import re
import secrets
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import ApiError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import NODES, PODS
from ansible_collections.scalebench.kube.plugins.modules import (
    drain,
    evict,
    gke_disk_labels,
    gpu_driver,
    gpu_wait,
    hpa_deployed,
    hpa_measure,
    hpa_workload,
    job,
    job_wait,
    manifest,
)

from tests.support.charts import example_objects
from tests.support.disruption import Workloads, eventually
from tests.support.gpu.objects import daemon_set, node
from tests.support.jobs import batch_job
from tests.support.karpenter import node_claims
from tests.support.kubelet import MERGE, Kubelet
from tests.support.modules import call
from tests.support.playbook import ROOT
from tests.support.played import played, workload
from tests.support.rbac import RBAC, grant, shipped

PATH = re.compile(r"/(?:api|apis/([^/]+))/v\w+/(?:namespaces/[^/]+/)?([^/]+)(/[^/]+)?(/[^/]+)?")
CRASHED = {"name": "main", "image": "none", "imageID": "", "ready": False, "restartCount": 0}
CRASHED["state"] = {"terminated": {"exitCode": 1}}


class ForbiddenError(Exception):
    pass


class Attempt:
    """One user, and one name for a namespace and whatever else the attempt makes."""

    def __init__(self, plane, client, roles):
        self.client, self.name = client, f"r-{secrets.token_hex(4)}"
        self.admin = {"kubeconfig": str(plane.kubeconfig)}
        self.user = grant(client, roles, namespace=self.name)

    def __call__(self, module, fails_with=None, **args):
        result = call(module.MODULE, **self.admin, impersonate_user=self.user, **args)
        message = result.get("msg", "")
        if (fails_with or "").lower() in message.lower() and bool(fails_with) == ("failed" in result):
            return result
        assert re.search("is forbidden|has no permission", message), result
        raise ForbiddenError(message)

    def patch(self, path, **body):
        self.client.once("PATCH", path, body=body, content_type=MERGE)


@pytest.fixture
def used(monkeypatch):
    """For each user, the (verb, group, resource) of the requests that the server did not forbid."""
    found, send = defaultdict(set), Client.send

    def noting(client, method, path, **options):
        status = None
        try:
            status = (response := send(client, method, path, **options)).status
            return response
        except ApiError as error:
            status = error.code
            raise
        finally:
            if status != 403 and (match := PATH.fullmatch(path)):
                group, resource, name, part = match.groups("")
                reading = "get" if name else "watch" if "watch" in (options.get("query") or ()) else "list"
                verbs = [{"GET": reading, "POST": "create"}.get(method, method.lower())] + ["create"] * (status == 201)
                found[client._connection.impersonate_user] |= {(verb, group, resource + part) for verb in verbs}

    monkeypatch.setattr(Client, "send", noting)
    return found


@pytest.fixture
def check(plane, client, used):
    def check(name, work, beside=(), at_once=10):
        text, roles = (ROOT / f"rbac/{name}.yml").read_text(), shipped(name)
        rules = [rule for role in roles for rule in role["rules"]]
        marks = re.findall(r"(# Optional.*\n)?  - apiGroups", text)
        needed = [rule for rule, optional in zip(rules, marks, strict=True) if not optional]

        def works(kept):
            cut = [role | {"rules": [rule for rule in role["rules"] if rule in kept]} for role in roles]
            attempt = Attempt(plane, client, cut + shipped(*beside))
            with suppress(ForbiddenError):
                work(attempt)
                return attempt.user
            return None

        with ThreadPoolExecutor(at_once) as pool:
            short = [[rule for rule in rules if rule is not left_out] for left_out in needed]
            bare = [needed] if needed != rules else []
            whole, *others = pool.map(works, [rules, *bare, *short])
        assert whole
        assert [bool(user) for user in others] == [True] * len(bare) + [False] * len(short)
        granted = {
            (v, g, r) for each in rules for v in each["verbs"] for g in each["apiGroups"] for r in each["resources"]
        }
        with suppress(AssertionError):  # A watch may open just after its module has ended.
            eventually(lambda: granted <= used[whole], 5)
        assert granted - used[whole] == set()

    return check


@contextmanager
def pods(attempt):
    space = Workloads(attempt.client, attempt.name)
    with Kubelet(attempt.client, attempt.name, [attempt.name]):
        for name in ("one", "two"):
            space.pod(name, nodeName=attempt.name)
        yield {"namespace": attempt.name, "timeout": 60}


def test_evict(check):
    def work(attempt):
        with pods(attempt) as given:
            assert attempt(evict, pods=["one"], **given)["changed"]

    check("evict", work)


def test_drain(check):
    def work(attempt):
        with pods(attempt):
            assert attempt(drain, node_selectors=[f"scene={attempt.name}"], force=True, timeout=60)["changed"]
            assert attempt(drain, nodes=[attempt.name], state="uncordon")["changed"]

    check("drain", work)


def test_delete_pods(check):
    def work(attempt):
        with pods(attempt) as given:
            assert attempt(evict, pods=["one"], disable_eviction=True, **given)["changed"]

    check("delete-pods", work, beside=["evict"])


def test_manifest(check):
    def work(attempt):
        Workloads(attempt.client, attempt.name)
        given = {"definition": workload(replicas=0)[1], "namespace": attempt.name, "wait": True}
        assert attempt(manifest, **given)["changed"]
        assert attempt(manifest, state="absent", **given)["changed"]

    check("manifest", work)


def failing_job(attempt):
    """A Job, and a function that lets its pod fail."""
    space = Workloads(attempt.client, attempt.name)
    definition = batch_job(labels={"app": "work"})

    def fail():
        (pod,) = eventually(space.pods)
        attempt.patch(
            f"{PODS.path(attempt.name, pod)}/status", status={"phase": "Failed", "containerStatuses": [CRASHED]}
        )

    return definition, fail


def test_job(check):
    def work(attempt):
        definition, fail = failing_job(attempt)
        given = {"definition": definition, "namespace": attempt.name, "timeout": 60}
        attempt(job, wait=False, **given)
        fail()
        assert attempt(job, "work failed", cleanup="always", **given)["cleaned_up"]

    check("job", work)


def test_job_wait(check):
    def work(attempt):
        definition, fail = failing_job(attempt)
        jobs = f"/apis/batch/v1/namespaces/{attempt.name}/jobs"
        for each in (definition, batch_job("other", labels={"app": "work"}, suspend=True)):
            attempt.client.once("POST", jobs, body=each)
        fail()

        def delete_the_other(line):
            with suppress(ApiError):
                attempt.client.once("DELETE", f"{jobs}/other", body={"propagationPolicy": "Background"})

        given = {"label_selectors": ["app=work"], "namespace": attempt.name, "fail_fast": False, "timeout": 60}
        attempt(job_wait, "work failed", show=delete_the_other, **given)

    check("job-wait", work)


def test_gpu_driver(check, client, namespace):
    """One attempt after another, since a cluster has one plugin."""
    plugin = "/apis/apps/v1/namespaces/kube-system/daemonsets/scalebench-nvidia-device-plugin"
    bystander = PODS.path("kube-system", namespace)

    def work(attempt):
        try:
            assert attempt(gpu_driver, installer="device_plugin", node_selectors=[attempt.name])["changed"]
            # It passes for the plugin's pod on a node, and has another owner so that it is left alone.
            uid = client.once("GET", f"/api/v1/namespaces/{namespace}")["metadata"]["uid"]
            owner = {"apiVersion": "v1", "kind": "Namespace", "name": namespace, "uid": uid, "controller": True}
            labels = client.once("GET", plugin)["spec"]["selector"]["matchLabels"]
            pod = {"metadata": {"name": namespace, "labels": labels, "ownerReferences": [owner]}}
            pod["spec"] = {"nodeName": namespace, "containers": [{"name": "main", "image": "none"}]}
            client.once("POST", PODS.path("kube-system"), body=pod)
            assert attempt(gpu_driver, state="absent")["changed"]
        finally:
            with suppress(ApiError):
                client.once("DELETE", bystander, body={"gracePeriodSeconds": 0})
            call(gpu_driver.MODULE, state="absent", **attempt.admin)

    check("gpu-driver", work, at_once=1)


def test_gpu_wait(check, api, client, namespace):
    space, sets = Workloads(client, f"{namespace}-gpu"), f"/apis/apps/v1/namespaces/{namespace}-gpu/daemonsets"
    api("POST", NODES.path(), body=node(namespace, {"test": namespace}))
    made = api("POST", sets, body=daemon_set("nvidia-installer", "none", space.namespace, nodeSelector={"no": "node"}))
    owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "nvidia-installer", "uid": made["metadata"]["uid"]}
    space.pod("installer", metadata={"ownerReferences": [owner]}, nodeName=namespace)
    space.patch(f"{PODS.path(space.namespace, 'installer')}/status", {"status": {"containerStatuses": [CRASHED]}})

    def work(attempt):
        attempt(gpu_wait, "0 usable of 1", node_selectors={"test": namespace}, placeholder=False, timeout=2)

    try:
        check("gpu-wait", work)
    finally:
        api("DELETE", f"{sets}/nvidia-installer")
        api("DELETE", NODES.path(name=namespace))


def test_the_placeholder_of_gpu_wait_needs_the_role_for_jobs(plane, client, namespace):
    given = {"node_selectors": ["none"], "placeholder": True, "placeholder_namespace": namespace, "timeout": 1}
    assert not Attempt(plane, client, shipped("gpu-wait", "job"))(gpu_wait, "Waited 1 s", **given)["warnings"]
    with pytest.raises(ForbiddenError):
        Attempt(plane, client, shipped("gpu-wait"))(gpu_wait, "Waited 1 s", **given | {"timeout": 30})


def test_gpu_placeholder(check, namespace):
    given = {"node_selectors": ["none"], "placeholder": True, "placeholder_namespace": namespace, "timeout": 1}
    check("gpu-placeholder", lambda attempt: attempt(gpu_wait, "Waited 1 s", **given), beside=["gpu-wait", "job"])


def test_gke_disk_labels(check, google, namespace):
    given = {"labels": {"team": "a"}, "namespace": namespace}
    check("gke-disk-labels", lambda attempt: attempt(gke_disk_labels, **given))


def test_hpa_workload(check):
    def work(attempt):
        given = {"namespace": attempt.name, "run_id": attempt.name}
        assert attempt(hpa_workload, definition=workload(replicas=0), wait=True, **given)["changed"]
        assert attempt(manifest, definition=workload()[2], state="absent", namespace=attempt.name)["changed"]
        assert attempt(hpa_workload, state="absent", **given)["changed"]

    check("hpa-workload", work)


def test_hpa_chart(check):
    objects = example_objects()
    by_kind = {obj["kind"]: obj for obj in objects}
    by_kind["Deployment"]["spec"]["replicas"] = 0

    def work(attempt):
        given = {"namespace": attempt.name}
        assert attempt(hpa_workload, definition=objects, wait=True, run_id=attempt.name, **given)["changed"]
        assert attempt(manifest, definition=by_kind["HorizontalPodAutoscaler"], state="absent", **given)["changed"]

    check("hpa-chart", work, beside=["hpa-workload"])


def test_hpa_measure(check, plane, client, namespace, tmp_path):
    def work(attempt):
        given = {"namespace": namespace, "hpa": "fib", "service": "fib", "run_dir": str(tmp_path / attempt.name)}
        attempt(hpa_measure, stages=[{"duration": 5, "rate": 1}], ready_timeout=90, **given)

    with played(client, namespace) as server, node_claims(client):
        definition = workload(server.server_port)
        call(manifest.MODULE, kubeconfig=str(plane.kubeconfig), definition=definition, namespace=namespace)
        check("hpa-measure", work)


def test_hpa_change(check):
    def work(attempt):
        Workloads(attempt.client, attempt.name)
        call(manifest.MODULE, definition=workload(), namespace=attempt.name, **attempt.admin)
        given = {"namespace": attempt.name, "hpa": "fib", "run_id": attempt.name}
        assert attempt(hpa_deployed, hpa_change={"max_replicas": 4}, **given)["changed"]
        assert attempt(hpa_deployed, state="restored", **given)["changed"]

    check("hpa-change", work, beside=["hpa-measure"])


def test_the_folder_applies_and_the_benchmarks_role_is_the_sum_of_its_modules(plane, api):
    definition = shipped(*(path.stem for path in (ROOT / "rbac").iterdir()))
    assert "failed" not in call(manifest.MODULE, kubeconfig=str(plane.kubeconfig), definition=definition)
    parts = [rule for role in shipped("hpa-measure", "hpa-workload") for rule in role["rules"]]
    eventually(lambda: api("GET", f"{RBAC}/clusterroles/scalebench-hpa-bench").get("rules") == parts)
