"""The collection's own pods against the real admission plugins: Pod Security, LimitRanger and ResourceQuota."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote.job import (
    LOAD_NODES,
    WorkerJob,
    label_selector,
)
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote.pods import PodLauncher
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan import built_in, built_in_manifests
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.providers.base import STOCK_PYTHON_IMAGE
from ansible_collections.scalebench.kube.plugins.module_utils._errors import DeadlineError
from ansible_collections.scalebench.kube.plugins.module_utils._gpu.daemonsets import CLOCKS, TEMPLATES, fit
from ansible_collections.scalebench.kube.plugins.module_utils._kube.admission import NamespaceLimits
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._kube.options import Connection
from ansible_collections.scalebench.kube.plugins.modules import gpu_wait, hpa_workload

from tests.support.disruption import eventually
from tests.support.gpu.objects import GPU, node
from tests.support.kubelet import MERGE
from tests.support.modules import call
from tests.support.rbac import grant, shipped

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
QUOTA = {"hard": {"requests.cpu": "8", "requests.memory": "16Gi", "limits.cpu": "8", "limits.memory": "16Gi"}}
SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"


def limit_range(kind="Container", **bounds):
    return "limitranges", {"limits": [{"type": kind, **bounds}]}


POLICIES = {
    "quota": ("resourcequotas", QUOTA),
    "quota of requests": ("resourcequotas", {"hard": {"cpu": "8", "requests.memory": "16Gi"}}),
    "low default": limit_range(default={"cpu": "100m", "memory": "64Mi"}),
    "narrow": limit_range(min={"cpu": "200m", "memory": "100M"}, max={"cpu": "800m", "memory": "400M"}),
    "pod": limit_range("Pod", max={"cpu": "4"}, maxLimitRequestRatio={"memory": "1.5"}),
}


@pytest.fixture
def enforce(api, namespace):
    def enforce(policy):
        plural, spec = POLICIES[policy]
        path = f"/api/v1/namespaces/{namespace}/{plural}"
        api("POST", path, body={"metadata": {"name": "policy"}, "spec": spec})
        if plural == "resourcequotas":
            eventually(lambda: api("GET", f"{path}/policy")["status"].get("used"))

    eventually(lambda: api("GET", f"/api/v1/namespaces/{namespace}/serviceaccounts")["items"])
    return enforce


@pytest.fixture
def restricted(api, namespace):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    api("PATCH", f"/api/v1/namespaces/{namespace}", body={"metadata": {"labels": labels}}, content_type=MERGE)


@pytest.fixture
def openshift(api, client):
    """Serves OpenShift's API group. Its admission plugin is not to be had, so the tests look at the pods."""
    group, plural = "security.openshift.io", "securitycontextconstraints"
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    names = {"plural": plural, "kind": "SecurityContextConstraints"}
    spec = {"group": group, "scope": "Cluster", "names": names, "versions": [version]}

    def served():
        return client.get(f"/apis/{group}/v1", client.task.deadline(30))

    api("POST", CRDS, body={"metadata": {"name": f"{plural}.{group}"}, "spec": spec})
    eventually(served)
    yield
    api("DELETE", f"{CRDS}/{plural}.{group}")
    eventually(lambda: not served())


@pytest.fixture
def first_pod(api):
    return lambda namespace: eventually(lambda: api("GET", f"/api/v1/namespaces/{namespace}/pods")["items"])[0]


@pytest.fixture
def load_pod(client, namespace, first_pod):
    def load_pod(node_selectors=None, client=client):
        job = WorkerJob("load", 1, None, node_selectors or {}, label_selector("app=web"), 60, 60)
        with ExitStack() as stack:
            with suppress(DeadlineError):  # Nothing runs the pod.
                launcher = PodLauncher(client, namespace, job, client.task.deadline(0.1))
                launcher.launch({"locust": "2.0", "code": ""}, {}, stack)
            return first_pod(namespace)

    return load_pod


@pytest.fixture
def add_node(api, namespace):
    def add(name, *args):
        api("POST", "/api/v1/nodes", body=node(name, {"test": namespace}, *args))
        api("PATCH", f"/api/v1/nodes/{name}", body={"spec": {"taints": None}}, content_type=MERGE)

    yield add
    api("DELETE", "/api/v1/nodes", query={"labelSelector": f"test={namespace}"})


@pytest.fixture
def placeholder_pod(plane, namespace, first_pod, add_node):
    def placeholder_pod():
        given = {"node_selectors": {"test": namespace}, "placeholder": True, "placeholder_namespace": namespace}
        with ThreadPoolExecutor() as pool:
            pool.submit(call, gpu_wait.MODULE, kubeconfig=str(plane.kubeconfig), timeout=60, **given)
            try:
                return first_pod(namespace)
            finally:
                add_node(namespace, {GPU: "1"})

    return placeholder_pod


@pytest.fixture
def built_in_pod(plane, namespace, first_pod):
    def built_in_pod():
        settings = built_in.complete(built_in.BuiltInSettings(), "small", disrupted=False)
        definition = built_in_manifests.objects(settings, STOCK_PYTHON_IMAGE)
        given = {"kubeconfig": str(plane.kubeconfig), "namespace": f"{namespace}-fib", "run_id": namespace}
        assert "failed" not in call(hpa_workload.MODULE, definition=definition, **given)
        return first_pod(given["namespace"])

    return built_in_pod


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("make", ["load_pod", "placeholder_pod"])
def test_a_pod_is_admitted(request, restricted, enforce, policy, make):
    enforce(policy)
    assert request.getfixturevalue(make)()["spec"]["securityContext"]["runAsUser"] == 65534


@pytest.mark.parametrize("policy", POLICIES)
def test_the_daemon_sets_pods_are_admitted(api, client, namespace, enforce, policy):
    enforce(policy)
    limits = NamespaceLimits.read(client, namespace, client.task.deadline(30))
    for template in (*TEMPLATES.values(), CLOCKS):
        pod = fit(template.render({}, [], None), limits)["spec"]["template"]
        pod["metadata"]["name"] = template.name
        assert api("POST", f"/api/v1/namespaces/{namespace}/pods", body=pod, query={"dryRun": "All"})["kind"] == "Pod"


def test_the_built_in_workload_is_admitted_under_a_quota(api, namespace, restricted, enforce, built_in_pod):
    enforce("quota")
    pod = {"metadata": {"name": "fib"}, "spec": built_in_pod()["spec"]}
    admitted = api("POST", f"/api/v1/namespaces/{namespace}/pods", body=pod)["spec"]
    assert admitted["securityContext"]["runAsUser"] == 65534


@pytest.mark.parametrize("make", ["load_pod", "placeholder_pod", "built_in_pod"])
def test_a_pod_names_its_registry_and_on_openshift_no_user(request, openshift, restricted, make):
    spec = request.getfixturevalue(make)()["spec"]
    assert spec["securityContext"] == {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    assert spec["containers"][0]["image"].startswith(("docker.io/", "registry.k8s.io/"))


def test_a_load_pod_has_no_limit_unless_one_is_demanded(load_pod):
    pod = load_pod({LOAD_NODES: "true"})
    assert pod["spec"]["containers"][0]["resources"] == {"requests": {"cpu": "1", "memory": "512Mi"}}
    assert "podAntiAffinity" in pod["spec"]["affinity"]
    assert pod["metadata"]["annotations"][SAFE_TO_EVICT] == "false"


def test_an_account_that_may_not_read_the_limits_still_gets_its_load_pod(plane, client, load_pod):
    roles = shipped("hpa-measure", "hpa-load-pods")
    for role in roles:
        role["rules"] = [rule for rule in role["rules"] if "limitranges" not in rule["resources"]]
    connection = Connection(kubeconfig=str(plane.kubeconfig), impersonate_user=grant(client, roles))
    assert "limits" not in load_pod(client=Client(connection, client.task))["spec"]["containers"][0]["resources"]


@pytest.mark.parametrize("own_nodes", [True, False])
def test_on_autopilot_a_load_pod_has_either_anti_affinity_or_extended_duration(load_pod, add_node, own_nodes):
    add_node("gk3-a")
    pod = load_pod({LOAD_NODES: "true"} if own_nodes else {})
    assert (SAFE_TO_EVICT in pod["metadata"]["annotations"]) is own_nodes
    assert ("affinity" in pod["spec"]) is not own_nodes
