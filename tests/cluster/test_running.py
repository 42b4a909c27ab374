"""One cluster through its life. The tests run in order, and the last one removes it."""

import base64
import gzip
import json
import os
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._local import image_build, programs
from ansible_collections.scalebench.kube.plugins.module_utils._local.cache import default_cache
from ansible_collections.scalebench.kube.plugins.module_utils._local.site import Site
from ansible_collections.scalebench.kube.plugins.module_utils._local.wait import Waiter
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.cluster import snapshot
from tests.cluster.driver import Cluster, KubectlError, call, eventually, http_get, succeed
from tests.support import playbook
from tests.support.images import to_oci, write_tar

NAME = "test-running"
SITE = Site(NAME, Path("/var/lib"))
METRICS = "/apis/metrics.k8s.io/v1beta1"
INVOKER, STRANGER = 4242, 4243
WEB = {
    "command": ["sh", "-c", "echo hello from $HOSTNAME; exec python3 -m http.server --directory /etc 8080"],
    "readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 1},
}
BALANCER = {"type": "LoadBalancer", "selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": 8080}]}


@pytest.fixture(scope="module")
def before():
    succeed(name=NAME, state="absent")
    return snapshot.take()


@pytest.fixture(scope="module")
def cluster(before, tmp_path_factory):
    """Started from Ansible's zip, by `async`, as if under sudo. The zip is gone before any test runs."""
    scratch = tmp_path_factory.mktemp("cluster")
    options = {"name": NAME, "metrics_resolution": 2}
    play = f"""
vars: {{ansible_python_interpreter: "{sys.executable}", ansible_async_dir: "{scratch}"}}
tasks:
  - scalebench.kube.local_cluster: {json.dumps(options)}
    environment: {{SUDO_UID: "{INVOKER}", SUDO_GID: "{INVOKER}"}}
    async: 900
    poll: 1
    register: started
  - ansible.builtin.copy: {{content: "{{{{ started | to_json }}}}", dest: "{scratch}/result.json"}}
"""
    try:
        code, output = playbook.run_tasks(play, cwd=scratch, timeout=900)
        assert code == 0, output
        cluster = Cluster(options, json.loads((scratch / "result.json").read_text()), scratch)
        cluster.start_pod("web-1", "node-1", {"app": "web"}, **WEB)
        cluster.apply("Service", "web", BALANCER)
        cluster.wait_ready("web-1")
        yield cluster
    finally:
        succeed(name=NAME, state="absent")


@pytest.fixture(scope="module")
def installed(cluster):
    return programs.install(default_cache(), False, Waiter(Task(), 60))


def servers(machine):
    status = json.loads((SITE.machine(machine).directory / "status.json").read_text())
    return {name: child["pid"] for name, child in status.items()}


def balancer_address(cluster, name):
    ingress = eventually("an address", lambda: cluster.get("service", name)["status"]["loadBalancer"].get("ingress"))
    return ingress[0]["ip"]


def status_without_credentials(cluster, host, port, path):
    authority = json.loads(Path(cluster.result["kubeconfig"]).read_text())["clusters"][0]["cluster"]
    context = ssl.create_default_context(cadata=base64.b64decode(authority["certificate-authority-data"]).decode())
    context.check_hostname = False
    with closing(HTTPSConnection(host, port, context=context, timeout=10)) as connection:
        connection.request("GET", path)
        return connection.getresponse().status


def node_address(cluster, name):
    return next(
        each["address"] for each in cluster.get("node", name)["status"]["addresses"] if each["type"] == "InternalIP"
    )


def test_the_result_describes_the_cluster(cluster):
    result = cluster.result
    assert result["changed"] and result["created"]
    assert result["nodes"] == [node["metadata"]["name"] for node in cluster.get("nodes")["items"]] == ["node-1"]
    assert result["version"] == cluster.raw("/version")["gitVersion"].partition("-")[0].partition("+")[0]
    assert 0 < result["create_seconds"] <= result["ready_seconds"]


def test_a_second_call_changes_nothing(cluster):
    running = servers("hub"), servers("node-1")
    for check_mode in (True, False):
        result = succeed(**cluster.options, check_mode=check_mode)
        assert (result["changed"], result["created"], result["server"]) == (False, False, cluster.result["server"])
    assert (servers("hub"), servers("node-1")) == running


def test_even_a_running_cluster_keeps_off_the_hosts_settings_and_folders(cluster, before):
    changes = snapshot.changes_since(before)
    assert "mounts" not in changes and "sysctls" not in changes
    assert changes["links"] == [SITE.link]
    assert changes["folders"] == [str(cluster.directory)]


def test_no_server_answers_without_credentials(cluster):
    api = urlsplit(cluster.result["server"])
    assert status_without_credentials(cluster, api.hostname, api.port, "/version") == 401
    assert status_without_credentials(cluster, node_address(cluster, "node-1"), 10250, "/pods") == 401
    with pytest.raises((ssl.SSLError, ConnectionResetError, BrokenPipeError)):
        status_without_credentials(cluster, api.hostname, 4443, f"{METRICS}/pods")
    for etcd_port in (2379, 2380):
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((api.hostname, etcd_port), timeout=10)
    assert ":094B 00000000:0000 0A" in Path(f"/proc/{SITE.machine('hub').pid}/net/tcp").read_text()  # etcd, inside


@pytest.mark.parametrize(("user", "expected"), [(INVOKER, ["kubeconfig"]), (STRANGER, [])])
def test_only_the_invoking_user_reads_the_kubeconfig_and_nobody_the_keys(cluster, user, expected):
    files = [cluster.directory / "kubeconfig", *SITE.private.glob("pki/*"), *SITE.private.glob("hub/etcd/member/*/*")]
    assert len(files) > 20
    script = 'for file; do if [ -r "$file" ]; then basename "$file"; fi; done'
    readable = subprocess.check_output(
        ["sh", "-c", script, "sh", *files], user=user, group=user, extra_groups=[], cwd="/"
    )
    assert readable.decode().split() == expected


def test_a_pod_has_logs_and_finds_the_api_by_name(cluster):
    assert "hello from web-1" in cluster.kubectl("logs", "web-1")
    code = """
import json, pathlib, ssl, urllib.request
account = pathlib.Path("/var/run/secrets/kubernetes.io/serviceaccount")
request = urllib.request.Request("https://kubernetes.default/api")
request.add_header("Authorization", "Bearer " + (account / "token").read_text())
print(json.load(urllib.request.urlopen(request, context=ssl.create_default_context(cafile=account / "ca.crt")))["kind"])
"""
    assert cluster.python("web-1", code) == "APIVersions"


def test_a_node_and_images_are_added_to_the_running_cluster(cluster, installed, tmp_path):
    (tmp_path / "root").mkdir()
    pause = installed.images[0]
    subprocess.run(f"tar -xOf {pause} layer.tar | tar -xC {tmp_path}/root", shell=True, check=True)
    saved, oci = tmp_path / "saved.tar", tmp_path / "oci.tar"
    image_build.pack(tmp_path / "root", "saved:1", {"Cmd": ["/bin/sleep", "600"]}, saved)
    to_oci(saved, oci, "team/oci:1")
    saved.write_bytes(gzip.compress(saved.read_bytes(), 1))
    wanted = {"nodes": 2, "images": [str(saved), str(oci)]}

    rehearsal = succeed(**cluster.options | wanted, check_mode=True)
    assert rehearsal["changed"] and not SITE.machine("node-2").directory.exists()
    result = cluster.change(**wanted)
    assert (result["changed"], result["created"], result["nodes"]) == (True, False, ["node-1", "node-2"])
    assert result["diff"] == rehearsal["diff"]
    assert not cluster.change()["changed"]

    cluster.start_pod("saved", "node-1", image="saved:1", imagePullPolicy="Never")
    cluster.start_pod("oci", "node-2", image="team/oci:1", imagePullPolicy="Never")
    cluster.start_pod("web-2", "node-2", {"app": "web"}, **WEB)
    cluster.wait_ready("saved", "oci", "web-2")
    assert cluster.get("pod", "web-1")["status"]["containerStatuses"][0]["restartCount"] == 0


def test_what_cannot_change_on_a_running_cluster_is_refused(cluster, tmp_path):
    assert "runs from the cache_dir" in call(**cluster.options | {"cache_dir": str(tmp_path)})["msg"]


def test_a_failed_addition_takes_its_node_away_again(cluster, tmp_path):
    manifest = [{"Config": "config.json", "RepoTags": ["broken:1"], "Layers": ["layer.tar"]}]
    broken = write_tar(tmp_path / "broken.tar", {"manifest.json": manifest, "config.json": b"{", "layer.tar": b"?"})
    assert "import of broken.tar" in call(**cluster.options | {"nodes": 3, "images": [str(broken)]})["msg"]
    assert not SITE.machine("node-3").cgroup.directories()
    assert not cluster.change()["changed"]


def test_the_host_reaches_pods_on_all_nodes_by_balancer_and_node_port(cluster):
    node_port = cluster.get("service", "web")["spec"]["ports"][0]["nodePort"]
    cluster.apply("Service", "local", BALANCER | {"externalTrafficPolicy": "Local"})
    doors = [(balancer_address(cluster, name), 80) for name in ("web", "local")]
    doors += [(node_address(cluster, node), node_port) for node in ("node-1", "node-2")]
    assert len(set(doors)) == 4
    for door in doors:
        eventually(door, lambda door=door: {http_get(*door, "/hostname") for _ in range(12)} == {"web-1", "web-2"})


def test_the_metrics_api_reports_what_a_pod_really_uses(cluster):
    limit = {"limits": {"cpu": "200m"}}
    cluster.start_pod("busy", "node-2", {"app": "busy"}, command=["python3", "-c", "while 1: pass"], resources=limit)

    def at_its_limit():
        items = cluster.raw(f"{METRICS}/namespaces/default/pods?labelSelector=app%3Dbusy")["items"]
        assert [each["metadata"]["name"] for each in items] in ([], ["busy"])
        return items and 0.15e9 < int(items[0]["containers"][0]["usage"]["cpu"].removesuffix("n")) < 0.25e9

    eventually("the busy pod to use its 200m", at_its_limit)
    cluster.kubectl("delete", "pod", "busy", "--wait=false")
    assert "web-1" in eventually("top", lambda: cluster.kubectl("top", "pod", "web-1"))
    assert "unknown" not in cluster.kubectl("top", "nodes")
    with pytest.raises(KubectlError, match="Forbidden"):
        cluster.kubectl("get", "--raw", f"{METRICS}/pods", "--as=somebody")


def test_a_new_period_restarts_the_controller_manager_alone(cluster):
    running = servers("hub")
    assert cluster.change(hpa_sync_period=5)["changed"]
    assert [name for name, pid in servers("hub").items() if pid != running[name]] == ["kube-controller-manager"]
    cluster.kubectl("create", "namespace", "passing")
    cluster.kubectl("delete", "namespace", "passing", "--wait=false")


def test_metrics_and_balancer_outlast_a_crash_of_the_api_server(cluster):
    running = servers("hub")
    processes = SITE.machine("hub").cgroup.processes()
    (api_server,) = [pid for pid in processes if Path(f"/proc/{pid}/comm").read_text() == "kube-apiserver\n"]
    os.kill(api_server, signal.SIGKILL)
    eventually("a new API server", lambda: servers("hub")["kube-apiserver"] not in (0, running["kube-apiserver"]))
    eventually("the API", lambda: cluster.apply("Service", "later", BALANCER) or True)
    assert balancer_address(cluster, "later") != balancer_address(cluster, "web")
    eventually("metrics", lambda: cluster.raw(f"{METRICS}/nodes")["items"])
    assert [servers("hub")[name] for name in ("metrics", "balancer")] == [running["metrics"], running["balancer"]]


@contextmanager
def outside(ip):
    """A web server in a network namespace of our own, which the host can reach. Yields its address."""
    serve = (
        "import http.server as h, socketserver as s; s.TCPServer(('', 5000), h.BaseHTTPRequestHandler).serve_forever()"
    )
    with subprocess.Popen(["unshare", "--net", sys.executable, "-c", serve], stderr=subprocess.DEVNULL) as server:
        try:
            space = Path(f"/proc/{server.pid}/ns/net")
            eventually("the namespace", lambda: space.readlink() != Path("/proc/self/ns/net").readlink())
            for inside, command in [
                (False, f"link add sbk-outside type veth peer name eth0 netns {server.pid}"),
                (False, "address add 203.0.113.1/30 dev sbk-outside"),
                (False, "link set sbk-outside up"),
                (True, "address add 203.0.113.2/30 dev eth0"),
                (True, "link set eth0 up"),
            ]:
                subprocess.run([*(["nsenter", f"--net={space}"] if inside else []), ip, *command.split()], check=True)
            eventually("the outside", lambda: http_get("203.0.113.2", 5000, "/"))
            yield "203.0.113.2"
        finally:
            subprocess.run([ip, "link", "delete", "sbk-outside"])
            server.kill()


def test_there_is_a_route_out_only_when_asked_for(cluster, installed):
    with outside(installed.find("ip")) as address:
        knock = f"import socket; print(socket.socket().connect_ex(('{address}', 5000)) == 0)"
        assert eventually("exec", lambda: cluster.python("web-2", knock)) == "False"
        assert cluster.change(route_out=True)["changed"]
        assert cluster.python("web-2", knock) == "True"
        assert not cluster.change()["changed"]

        # The outside is no registry, and containerd can only know that by having talked to it.
        cluster.start_pod("pulled", "node-1", image=f"{address}:5000/app:1")
        failed = "--field-selector=involvedObject.name=pulled,reason=Failed"
        events = eventually("the pull", lambda: cluster.kubectl("get", "events", failed))
        assert "does not look like a TLS handshake" in events or "HTTP response to HTTPS client" in events
        cluster.kubectl("delete", "pod", "pulled")

        assert cluster.change(route_out=False)["changed"]
        assert cluster.python("web-2", knock) == "False"
    cluster.change(route_out=True)  # for the removal to undo


def test_a_dead_node_is_made_again(cluster):
    os.kill(SITE.machine("node-2").pid, signal.SIGKILL)
    eventually("its end", lambda: not SITE.machine("node-2").cgroup.processes())
    result = cluster.change()
    assert (result["changed"], result["created"]) == (True, False)
    eventually("its pod", lambda: cluster.python("web-2", "print(1)"))


def test_a_node_whose_object_was_deleted_is_made_again(cluster):
    cluster.kubectl("delete", "node", "node-1")
    assert cluster.change()["changed"]
    assert len(cluster.get("nodes")["items"]) == 2
    cluster.start_pod("after", "node-1", command=["sleep", "600"])
    cluster.wait_ready("after")


def test_a_node_is_removed_once_its_budget_allows(cluster):
    budget = ["poddisruptionbudget", "web"]
    cluster.wait_ready("web-2")
    cluster.kubectl("create", *budget, "--selector=app=web", "--min-available=9")
    assert succeed(name=NAME, nodes=1, check_mode=True)["diff"]["after"]["nodes"] == ["node-1"]
    assert "Could not drain node-2, so no node was removed" in call(name=NAME, nodes=1, timeout=4)["msg"]
    assert not cluster.get("node", "node-2")["spec"].get("unschedulable")
    cluster.kubectl("delete", *budget)
    assert cluster.change(nodes=1)["nodes"] == [node["metadata"]["name"] for node in cluster.get("nodes")["items"]]
    assert not SITE.machine("node-2").cgroup.directories()
    assert not cluster.change()["changed"]


def test_the_metrics_api_does_not_hold_up_a_namespace(cluster):
    eventually("the namespace to go", lambda: "passing" not in cluster.kubectl("get", "namespaces"))


def test_absent_leaves_the_host_as_it_was(cluster, before):
    assert succeed(name=NAME, state="absent", check_mode=True)["changed"]
    assert cluster.get("pod", "after")["status"]["phase"] == "Running"
    play = f"tasks:\n  - scalebench.kube.local_cluster: {{name: {NAME}, state: absent}}"
    code, output = playbook.run_tasks(play, cwd=cluster.scratch)
    assert code == 0 and "changed=1" in output, output
    assert snapshot.changes_since(before) == {}
    assert not succeed(name=NAME, state="absent")["changed"]
