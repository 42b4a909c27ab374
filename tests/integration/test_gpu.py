"""gpu_driver and gpu_wait against the real API server and controllers. The tests play kubelet and autoscaler."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.modules import gpu_driver, gpu_wait, manifest
from ansible_collections.scalebench.kube.plugins.modules import job as job_module

from tests.cluster.driver import eventually
from tests.support.gpu.objects import (
    ACCELERATOR,
    DRIVER,
    GPU,
    PLUGIN_SOCKETS,
    daemon_set,
    device,
    gke_labels,
    node,
    resource_slice,
)
from tests.support.modules import call
from tests.support.playbook import FAILING_BECOME, ROOT, run, run_tasks

DAEMON_SETS = "/apis/apps/v1/namespaces/kube-system/daemonsets"
PODS = "/api/v1/namespaces/kube-system/pods"
SLICES = "/apis/resource.k8s.io/v1/resourceslices"
MERGE = "application/merge-patch+json"


@pytest.fixture
def mine(namespace):
    """The label of this test's nodes."""
    return {"test": namespace}


@pytest.fixture
def driver(plane, mine, api, add_node):
    driver = partial(call, gpu_driver.MODULE, kubeconfig=str(plane.kubeconfig), node_selectors=mine)
    yield driver
    add_node.clear()
    # Without a kubelet, a pod on a node never finishes terminating.
    with ThreadPoolExecutor() as pool:
        removal = pool.submit(driver, state="absent")
        ours = {"labelSelector": "app.kubernetes.io/managed-by=scalebench", "gracePeriodSeconds": 0}
        eventually("the removal", lambda: api("DELETE", PODS, query=ours) and removal.done())
    assert "failed" not in removal.result()


@pytest.fixture
def wait(plane, mine):
    return partial(call, gpu_wait.MODULE, kubeconfig=str(plane.kubeconfig), node_selectors=mine, timeout=60)


@pytest.fixture
def add_node(api, mine):
    def add(name, labels=None, *args, **options):
        wanted = node(name, mine | (labels or {}), *args, **options)
        api("POST", "/api/v1/nodes", body=wanted)
        # Admission taints a new node as not ready.
        api("PATCH", f"/api/v1/nodes/{name}", body={"spec": {"taints": options.get("taints")}}, content_type=MERGE)

    add.clear = lambda: api("DELETE", "/api/v1/nodes", query={"labelSelector": f"test={mine['test']}"})
    yield add
    add.clear()


@pytest.fixture
def serve():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if "missing" in self.path else 200)
            self.send_header("Content-Length", len(server.content) + ("cut" in self.path))
            self.end_headers()
            self.wfile.write(server.content)

    def serve(content):
        server.content = content
        return f"http://127.0.0.1:{server.server_port}"

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield serve
        server.shutdown()


def actions(result):
    assert "failed" not in result, result
    return {each["name"].removeprefix("scalebench-"): each["action"] for each in result["resources"]}


def pods_by_node(api, name):
    """Where the DaemonSet controller wants the pods."""
    found = api("GET", PODS, query={"labelSelector": f"app.kubernetes.io/name=scalebench-nvidia-{name}"})["items"]
    required = [p["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] for p in found]
    nodes = [each["nodeSelectorTerms"][0]["matchFields"][0]["values"][0] for each in required]
    return dict(zip(nodes, found, strict=True))


def run_pod(api, name, node_name, **status):
    pod = eventually(f"a pod of {name}", lambda: pods_by_node(api, name).get(node_name))["metadata"]["name"]
    api("POST", f"{PODS}/{pod}/binding", body={"metadata": {"name": pod}, "target": {"name": node_name}})
    api("PATCH", f"{PODS}/{pod}/status", body={"status": status}, content_type=MERGE)


def test_the_life_of_the_plugin(driver, api, mine):
    plugin = "nvidia-device-plugin"
    predicted = driver(check_mode=True, diff=True)
    assert "nvcr.io/nvidia/k8s-device-plugin:v0.20.0" in predicted["diff"][0]["after"]
    first = driver(image="mirror/plugin:1", resource="nvidia.com/mig-1g.5gb", runtime_class="nvidia")
    assert actions(predicted) == actions(first) == {plugin: "created"}
    assert (first["installers"], first["managed_by"]) == (["device_plugin"], None)
    assert actions(driver()) == actions(driver(node_selectors=[mine, "fewer"])) == {plugin: "unchanged"}
    assert actions(driver(node_selectors="pool=second")) == {plugin: "updated"}
    spec = yaml.safe_dump(api("GET", f"{DAEMON_SETS}/scalebench-{plugin}")["spec"])
    assert all(
        kept in spec for kept in ("mirror/plugin:1", "mixed", "runtimeClassName: nvidia", mine["test"], "second")
    )
    assert actions(driver(state="absent", check_mode=True)) == actions(driver(state="absent")) == {plugin: "deleted"}
    assert driver(state="absent")["changed"] is False


def test_on_gke_each_bare_node_gets_the_installer_for_its_image(driver, api, add_node):
    add_node("gke-managed", gke_labels(**{DRIVER: "default"}))
    nothing = driver()
    assert (nothing["changed"], nothing["managed_by"]) == (False, "gke")
    add_node("gke-cos", gke_labels("cos"))
    add_node("gke-ubuntu", gke_labels("ubuntu"))
    assert driver(driver_version="latest")["installers"] == ["gke_cos", "gke_ubuntu"]
    cos, ubuntu = (eventually(os, partial(pods_by_node, api, f"installer-{os}")) for os in ("cos", "ubuntu"))
    assert (list(cos), list(ubuntu)) == (["gke-cos"], ["gke-ubuntu"])
    assert "--version=latest" in cos["gke-cos"]["spec"]["initContainers"][0]["command"][-1]
    assert driver()["changed"] is False


def test_on_gke_a_node_whose_label_turns_the_driver_off_gets_the_installer(driver, api, add_node):
    for value in ("disabled", "autoinstall-disabled", "latest"):
        add_node(f"gke-{value}", gke_labels(**{DRIVER: value}))
    assert driver()["installers"] == ["gke_cos"]
    eventually("two pods", lambda: len(pods_by_node(api, "installer-cos")) == 2)
    assert pods_by_node(api, "installer-cos").keys() == {"gke-disabled", "gke-autoinstall-disabled"}
    assert driver()["changed"] is False


@pytest.fixture
def publish(api):
    yield lambda *args, **options: api("POST", SLICES, body=resource_slice(*args, **options))
    api("DELETE", SLICES)


def test_a_dra_driver_gets_no_plugin_beside_it(driver, add_node, publish):
    add_node("a")
    publish("a", device("channel-0", "channel"), driver="compute-domain.nvidia.com")
    assert driver()["installers"] == ["device_plugin"]
    publish("a", device("gpu-0"))
    found = driver()
    assert (found["changed"], found["installers"], found["managed_by"]) == (False, [], "dra")
    assert "state=absent" in found["warnings"][0]


def test_the_wait_counts_the_devices_of_dra(wait, add_node, publish):
    add_node("a")
    publish("a", device("gpu-0"), device("gpu-1"), device("gpu-2"))
    assert wait(check_mode=True)["gpus"] == 3
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(wait, resource="nvidia.com/mig-1g.5gb")
        instances = device("mig-0", "mig", profile="1g.5gb"), device("mig-1", "mig", profile="2g.10gb")
        publish("a", device("gpu-0"), *instances, generation=2)
    assert [(each["allocatable"], each["allocator"]) for each in waiting.result()["nodes"]] == [(1, "dra")]
    assert wait(min_gpus=2, check_mode=True)["lacking"][0]["missing"] == [f"it has only 1 of the 2 {GPU} needed"]
    add_node("both", devices={GPU: "1"})
    publish("both", device("gpu-0"))
    assert wait(min_nodes=2)["gpus"] == 2


def test_autopilot_gets_nothing(driver, add_node):
    add_node("gk3-a", gke_labels())
    nothing = driver()
    assert (nothing["changed"], nothing["managed_by"]) == (False, "autopilot")
    assert "Autopilot does not allow" in driver(unrestricted_clocks=True)["msg"]


def test_the_gpu_operator_counts_only_with_a_policy(driver, plane, api):
    apply = partial(call, manifest.MODULE, kubeconfig=str(plane.kubeconfig), wait=True)
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    names = {"kind": "ClusterPolicy", "plural": "clusterpolicies"}
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "clusterpolicies.nvidia.com"},
        "spec": {"group": "nvidia.com", "scope": "Cluster", "names": names, "versions": [version]},
    }
    policy = {"apiVersion": "nvidia.com/v1", "kind": "ClusterPolicy", "metadata": {"name": "p"}}
    apply(definition=[crd, policy])
    managed = driver()
    api("DELETE", "/apis/nvidia.com/v1/clusterpolicies/p")
    assert (managed["changed"], managed["managed_by"]) == (False, "gpu_operator")
    assert driver(check_mode=True)["installers"] == ["device_plugin"]


@pytest.mark.parametrize("name", ["nvidia-device-plugin-daemonset", "scalebench-nvidia-device-plugin"])
def test_what_others_installed_is_neither_changed_nor_removed(driver, api, name):
    theirs = daemon_set(name, "theirs:1", volumes=PLUGIN_SOCKETS, nodeSelector={"no": "node"})
    api("POST", DAEMON_SETS, body=theirs)
    try:
        found = driver()
        assert (found["changed"], found["managed_by"]) == (False, "other")
        assert "left as it is" in driver(definition=daemon_set(name, "ours:2"))["warnings"][0]
        assert driver(installer="device_plugin", check_mode=True).get("failed", False) == name.startswith("scalebench")
        assert driver(state="absent")["changed"] is False
        assert api("GET", f"{DAEMON_SETS}/{name}")["metadata"]["generation"] == 1
    finally:
        api("DELETE", f"{DAEMON_SETS}/{name}")


def test_a_manifest_by_url_is_checked_installed_and_removed_without_it(driver, serve, client, namespace):
    home = f"{namespace}-own"
    objects = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": home}},
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "own-account"}},
        daemon_set("own", "own:1", home, nodeSelector={"no": "node"}),
    ]
    content = yaml.safe_dump_all(objects).replace("\n", "\r\n").encode("utf-8-sig")
    url, checksum = serve(content), hashlib.sha256(content).hexdigest()
    for options, message in [
        ({"url": f"{url}/m?token=hunter2", "checksum": "sha256:" + "0" * 64}, f"has the checksum sha256:{checksum}"),
        ({"url": f"{url}/missing?token=hunter2"}, "404"),
        ({"url": f"{url}/cut"}, "broke off"),
        ({"url": url, "checksum": "md5:12"}, "64 hexadecimal"),
        ({"url": url.replace("//", "//me:hunter2@")}, "password"),
        ({"url": "plugin.yml"}, "use src"),
        ({"url": url, "definition": objects}, "only one"),
        ({"definition": objects, "checksum": checksum}, "goes with url"),
        ({"definition": objects, "installer": "none"}, "not both"),
    ]:
        refusal = driver(**options)["msg"]
        assert message in refusal
        assert "hunter2" not in refusal
    assert set(actions(driver(url=url, checksum=f"sha256:{checksum.upper()}")).values()) == {"created"}
    assert (driver(url=url)["changed"], driver()["changed"]) == (False, False)
    removal = driver(state="absent")
    assert actions(removal) == dict.fromkeys(("own", "own-account", "gpu-driver"), "deleted")
    assert f"Namespace {home} is left" in removal["warnings"][0]
    assert client.get(f"/apis/apps/v1/namespaces/{home}/daemonsets/own", client.task.deadline(30)) is None


def test_only_fit_nodes_count_and_each_other_one_is_explained(wait, add_node):
    two, reserved = {GPU: "2"}, [{"key": "team", "effect": "NoSchedule"}]
    add_node("good", {ACCELERATOR: "nvidia-l4"}, two, taints=reserved)
    add_node("cordoned", {}, two, unschedulable=True)
    add_node("down", {}, two, ready=False)
    add_node("leaving", {}, two, taints=[{"key": "ToBeDeletedByClusterAutoscaler", "effect": "NoSchedule"}])
    add_node("small", {}, {GPU: "1"})
    add_node("sick", {}, {GPU: "1"}, capacity=two)
    add_node("sliced", {}, {"nvidia.com/mig-1g.5gb": "7", "nvidia.com/gpu.shared": "1000"})
    good = {
        "name": "good",
        "allocatable": 2,
        "capacity": 2,
        "allocator": "device_plugin",
        "product": "nvidia-l4",
        "taints": reserved,
    }
    assert wait(min_gpus=2)["nodes"] == [good]
    assert wait(resource="nvidia.com/mig-1g.5gb", min_gpus=7)["gpus"] == 7
    assert wait(resource="nvidia.com/gpu.shared", min_gpus="1000")["gpus"] == 1000
    assert wait(min_nodes=4, check_mode=True, placeholder=True)["ready"] is False
    failure = wait(min_gpus=2, min_nodes=2, timeout=1.5)
    assert (failure["failed"], failure["nodes"], len(failure["lacking"])) == (True, [good], 6)
    for line in (
        "for 2 nodes with 2 nvidia.com/gpu. Last seen: 1 usable of 7 matching nodes.",
        "cordoned: it is cordoned",
        "down: it is not Ready (KubeletNotReady)",
        "leaving: it has the taint ToBeDeletedByClusterAutoscaler",
        "small: it has only 1 of the 2 nvidia.com/gpu needed",
        "sick: only 1 of its 2 nvidia.com/gpu are healthy",
        "sliced: it offers no nvidia.com/gpu, but 1000 nvidia.com/gpu.shared, 7 nvidia.com/mig-1g.5gb",
    ):
        assert line in failure["msg"]


def test_a_placeholder_wakes_a_pool_and_goes(wait, api, add_node, mine, namespace):
    options = {"placeholder": True, "placeholder_namespace": namespace, "min_nodes": 2, "min_gpus": 4}
    options["node_selectors"] = [mine, {ACCELERATOR: "nvidia-l4"}, "!spot"]
    strict = {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
    api("PATCH", f"/api/v1/namespaces/{namespace}", body=strict, content_type=MERGE)

    def listed(path):
        return api("GET", path.format(f"namespaces/{namespace}"))["items"]

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(wait, **options)
        pod = eventually("two pending pods", lambda: listed("/api/v1/{}/pods")[1:])[0]["spec"]
        (job,) = listed("/apis/batch/v1/{}/jobs")
        for name in "ab":
            assert not waiting.done()
            add_node(name, {ACCELERATOR: "nvidia-l4"}, {GPU: "4"})
    assert waiting.result()["gpus"] == 8
    assert pod["nodeSelector"] == mine | {ACCELERATOR: "nvidia-l4"}
    assert pod["affinity"].keys() == {"nodeAffinity", "podAntiAffinity"}
    assert pod["containers"][0]["resources"]["limits"] == {GPU: "4"}
    assert (job["spec"]["activeDeadlineSeconds"] <= 90, job["spec"]["ttlSecondsAfterFinished"]) == (True, 0)
    assert listed("/apis/batch/v1/{}/jobs") == listed("/api/v1/{}/pods") == []
    refused = wait(**options | {"min_nodes": 3, "placeholder_namespace": "nowhere"})["msg"]
    assert 'refuses the placeholder: namespaces "nowhere" not found' in refused
    failure = wait(**options | {"node_selectors": [mine, "model=typo"], "timeout": 1.5})
    assert "matches model=typo." in failure["msg"]
    assert listed("/apis/batch/v1/{}/jobs") == []


def test_a_crashing_installer_ends_the_wait_early(driver, wait, api, add_node):
    add_node("gke-cos", gke_labels())
    driver()
    crashed = {"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": 1}}}
    run_pod(
        api, "installer-cos", "gke-cos", initContainerStatuses=[{"name": "installer", "restartCount": 3, **crashed}]
    )
    message = wait()["msg"]
    assert message.startswith("Gave up")
    assert "crashes in its container installer (exit code 1, 3 restarts)" in message
    assert wait(max_restarts=4, timeout=1)["msg"].startswith("Waited 1 s")


def test_a_node_counts_once_its_clocks_are_set_up(driver, wait, api, add_node):
    add_node("a", {}, {GPU: "1"})
    assert actions(driver(unrestricted_clocks=True)) == {"nvidia-clocks": "created"}
    assert driver()["changed"] is False
    assert actions(driver(unrestricted_clocks=False, check_mode=True)) == {"nvidia-clocks": "deleted"}
    assert wait(check_mode=True)["lacking"][0]["missing"] == ["its clocks are not set up yet"]
    ended = {"terminated": {"exitCode": 0, "message": "--applications-clocks-permission\n"}}
    ready = [{"type": "Ready", "status": "True"}]
    run_pod(api, "clocks", "a", conditions=ready, initContainerStatuses=[{"name": "clocks", "state": ended}])
    assert "does not let unprivileged pods set clocks" in wait(check_mode=True)["warnings"][0]


def test_waiting_needs_only_the_right_to_see_nodes(wait, api, add_node, namespace):
    rbac, metadata = "/apis/rbac.authorization.k8s.io/v1", {"name": namespace}
    rules = [{"apiGroups": [""], "resources": ["nodes"], "verbs": ["list", "watch"]}]
    api("POST", f"{rbac}/clusterroles", body={"metadata": metadata, "rules": rules})
    binding = {"roleRef": {"kind": "ClusterRole", **metadata}, "subjects": [{"kind": "User", **metadata}]}
    api("POST", f"{rbac}/clusterrolebindings", body={"metadata": metadata, **binding})
    add_node("a", {}, {GPU: "1"})
    assert eventually("the right to hold", lambda: wait(impersonate_user=namespace).get("gpus")) == 1


@pytest.mark.parametrize(
    "bad", [{"min_nodes": 0}, {"min_gpus": -1}, {"max_restarts": -1}, {"resource": "gpu"}, {"node_selectors": "a: b"}]
)
def test_a_bad_option_is_named(wait, bad):
    assert next(iter(bad)) in wait(**bad)["msg"]


def test_the_role_takes_a_file_and_both_modules_travel(plane, driver, add_node, mine, tmp_path):
    add_node("a", {}, {GPU: "1"})
    (tmp_path / "own.yml").write_text(yaml.safe_dump(daemon_set("own", "own:1", nodeSelector={"no": "node"})))
    play = """
vars: {ansible_python_interpreter: "{{ ansible_playbook_python }}"}
module_defaults: {group/scalebench.kube.k8s: {kubeconfig: "{{ path }}"}}
tasks:
  - import_role: {name: scalebench.kube.gpu}
  - scalebench.kube.gpu_wait: {node_selectors: "{{ gpu_node_selectors }}"}
    async: 120
    poll: 1
    register: waited
  - scalebench.kube.gpu_driver: {state: absent}
    async: 120
    poll: 1
    register: removed
  - assert:
      that:
        - gpu_driver_result.installers == ['manifest'] and removed is changed
        - gpu_wait_result.nodes == waited.nodes and waited.gpus == 1
"""
    variables = {"path": plane.kubeconfig, "gpu_node_selectors": mine, "gpu_manifest_src": "own.yml"}
    unset = {"gpu_driver_version": "", "gpu_unrestricted_clocks": "", "gpu_min_gpus": "1"}
    code, output = run_tasks(play, cwd=tmp_path, variables=variables | unset)
    assert code == 0, output


@pytest.mark.parametrize("strict", [False, True], ids=["plugin", "dra, quota and restricted"])
def test_the_training_playbook_ignores_foreign_variables_and_become(
    plane, mine, api, add_node, publish, namespace, tmp_path, strict
):
    add_node("trainer", devices={} if strict else {GPU: "1"})
    if strict:
        publish("trainer", device("gpu-0"))
        home, labels = f"/api/v1/namespaces/{namespace}", {"pod-security.kubernetes.io/enforce": "restricted"}
        api("PATCH", home, body={"metadata": {"labels": labels}}, content_type=MERGE)
        quota = {"metadata": {"name": "team"}, "spec": {"hard": {"limits.cpu": "4", "limits.memory": "8Gi"}}}
        api("POST", f"{home}/resourcequotas", body=quota)
        eventually("the quota", lambda: api("GET", f"{home}/resourcequotas/team")["status"].get("used"))
    (tmp_path / "hosts").write_text(FAILING_BECOME)
    variables = {
        "gpu_connection": {"kubeconfig": plane.kubeconfig},
        "gpu_node_selectors": mine,
        "gpu_installer": "none",
        "training_namespace": namespace,
        "training": "foreign",
        "training_timeout": 60,
    }
    pods = f"/api/v1/namespaces/{namespace}/pods"
    with ThreadPoolExecutor() as pool:
        played = pool.submit(run, ROOT / "playbooks/gpu_training.yml", "-i", "hosts", cwd=tmp_path, variables=variables)
        eventually("the job's pod", lambda: played.done() or api("GET", pods)["items"])
        for pod in api("GET", pods)["items"]:
            succeeded = {"status": {"phase": "Succeeded"}}
            api("PATCH", f"{pods}/{pod['metadata']['name']}/status", body=succeeded, content_type=MERGE)
    code, output = played.result()
    assert code == 0, output
    assert f"{namespace}/gpu-training: succeeded" in output
    (pod,) = api("GET", pods)["items"]
    resources = pod["spec"]["containers"][0]["resources"]
    assert resources["limits"] == ({"cpu": "1", "memory": "4Gi"} if strict else {GPU: "1"})
    assert resources.get("claims") == ([{"name": "gpus"}] if strict else None)
    assert "runtimeClassName" not in pod["spec"]
    assert pod["spec"]["securityContext"].get("runAsNonRoot", False) == strict
    if strict:  # A quota that is used up must not change the definition.
        path = f"{home}/resourcequotas/team"
        api("PATCH", path, body={"spec": {"hard": {"limits.cpu": "0"}}}, content_type=MERGE)
        eventually("the quota", lambda: api("GET", path)["status"]["hard"]["limits.cpu"] == "0")
        code, output = run(ROOT / "playbooks/gpu_training.yml", "-i", "hosts", cwd=tmp_path, variables=variables)
        assert code == 0 and "changed=0" in output, output


def test_the_training_playbook_accepts_the_finished_job_of_a_plain_pod(plane, mine, api, add_node, namespace, tmp_path):
    """Earlier versions of the playbook left such a job."""
    add_node("trainer", devices={GPU: "1"})
    connection = {"kubeconfig": str(plane.kubeconfig)}
    placement = call(gpu_wait.MODULE, node_selectors=mine, **connection)["placement"]
    container = {"name": "train", "image": "i", "command": ["python3", "-c", "s"], "resources": {"limits": {GPU: "1"}}}
    spec = {"backoffLimit": 0, "template": {"spec": {"restartPolicy": "Never", "containers": [container], **placement}}}
    definition = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "gpu-training"}, "spec": spec}
    call(job_module.MODULE, definition=definition, namespace=namespace, wait=False, **connection)
    pods = f"/api/v1/namespaces/{namespace}/pods"
    (pod,) = eventually("the job's pod", lambda: api("GET", pods)["items"])
    api(
        "PATCH", f"{pods}/{pod['metadata']['name']}/status", body={"status": {"phase": "Succeeded"}}, content_type=MERGE
    )
    variables = {
        "gpu_connection": connection,
        "gpu_node_selectors": mine,
        "gpu_installer": "none",
        "training_namespace": namespace,
        "training_image": "i",
        "training_script": "s",
        "training_timeout": 60,
    }
    code, output = run(ROOT / "playbooks/gpu_training.yml", cwd=tmp_path, variables=variables)
    assert code == 0, output
    assert f"{namespace}/gpu-training: succeeded" in output and "changed=0" in output
