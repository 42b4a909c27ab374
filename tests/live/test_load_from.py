"""Load from hosts over a real sshd, and from pods on the cluster's second node."""

import json
import os
import secrets
import shlex
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load import generator as load
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote import hosts, pool
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote.job import WorkerJob, label_selector
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote.pods import PodLauncher
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage
from ansible_collections.scalebench.kube.plugins.module_utils._errors import HostError

from tests.cluster.driver import eventually
from tests.live.test_existing_provider import read_until
from tests.support.load import Played, serving
from tests.support.playbook import ROOT, start
from tests.support.relay import Relay
from tests.support.ssh_host import HOURS_AHEAD, ssh_host

SECRET = secrets.token_hex(8)


@pytest.fixture
def host(tmp_path_factory):
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("The host's namespaces need Linux and root: sudo .venv/bin/pytest tests/live")
    with ssh_host(tmp_path_factory.mktemp("ssh")) as host:
        yield host


def settings(cluster, **more):
    """In a file, since they hold a secret."""
    given = {
        "provider": "existing",
        "kubeconfig": cluster["kubeconfig"],
        "image": cluster["workload_image"],
        "fib_n": 5,
        "target_cpu": 900,
        "cpu_limit": "none",
        "headers": {"Authorization": SECRET},
        "run_id": "far",
    }
    return yaml.safe_dump({f"hpa_bench_{name}": value for name, value in (given | more).items()})


def requests_with_secrets(folder):
    """The workers do not have the file."""
    (folder / "rows.csv").write_text("row,card\n" + "".join(f"{row},{SECRET}\n" for row in range(100)))
    body = {"card": "${card}", "pin": SECRET}
    return [{"name": "pay", "method": "GET", "headers": {"X-Row": "${row}"}, "json": body, "csv": "rows.csv"}]


def command_lines():
    found = b""
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += path.read_bytes()
        except OSError:
            continue
    return found.decode(errors="replace")


def outcome(folder, play, output, excused="was too busy"):
    """The record. A busy test machine may have made the generator late."""
    summary = json.loads((folder / "results/far/summary.json").read_text())
    assert all("was too busy" in reason or excused in reason for reason in summary["invalid_reasons"]), output
    assert play.returncode == (0 if summary["valid"] else 2), output
    assert SECRET not in output + "".join(path.read_text() for path in (folder / "results/far").iterdir())
    return Record.read(folder / "results/far")


def test_load_from_hosts_whose_clocks_are_wrong(cluster, host, tmp_path):
    inventory = {"clients": {"hosts": {"east": None, "west": None}, "vars": host.variables}}
    (tmp_path / "hosts.yml").write_text(yaml.safe_dump(inventory))
    with serving(host.our_address) as server:
        stages = [{"duration": 3, "rate": 10}]
        given = {"load_hosts": "clients", "stages": stages, "requests": requests_with_secrets(tmp_path)}
        (tmp_path / "s.yml").write_text(settings(cluster, url=server.url, **given))
        with start(ROOT / "hpa_bench.yml", "-vvvv", "-i", "hosts.yml", "-e", "@s.yml", cwd=tmp_path) as play:
            output = read_until(play, "Sending load") + command_lines() + play.stdout.read()
    record = outcome(tmp_path, play, output)

    assert server.clients == {host.address}
    assert {headers["Authorization"] for _, _, headers in server.seen} == {SECRET}
    rows = [headers["X-Row"] for _, _, headers in server.seen]
    assert (rows[:2], len(set(rows[2:]))) == (["99", "99"], len(rows) - 2)
    assert [line["sent"] + line["unsent"] for line in record["load"][:3]] == [10, 10, 10]
    assert {line["worker"]: line["sent"] + line["unsent"] for line in record["worker_end"]} == {"east": 15, "west": 15}
    assert sum(line["ok"] for line in record["load"]) == len(server.seen) - 2  # Each host's probe.
    for line in record["clock"]:
        assert line["offset_s"] == pytest.approx(HOURS_AHEAD * 3600, abs=line["uncertainty_s"] + 0.05)
    first = server.arrivals[2] + time.time() - time.monotonic()
    assert -0.05 < first - record.last("load_start")["at"] < 2
    assert record["load"][0]["first_answers"]["pod-a"] == pytest.approx(first, abs=1)
    assert host.traces() == []


@pytest.mark.parametrize(("how", "reason"), [("killed", "It ended"), ("cut off", "It was silent for 3 s")])
def test_a_host_that_loses_the_controller_stops_and_cleans_up(host, monkeypatch, how, reason):
    variables = host.variables
    ssh = ["ssh", *shlex.split(variables["ansible_ssh_common_args"]), "-i", variables["ansible_ssh_private_key_file"]]
    ssh += ["-p", str(host.port), f"root@{host.address}"]
    launcher = hosts.HostLauncher([{"name": "east", "ssh": ssh, "python": variables["ansible_python_interpreter"]}], 1)
    monkeypatch.setattr(hosts, "_CLEANUP_SECONDS", 0)
    for module in (pool, load):
        monkeypatch.setattr(module, "silence_timeout", lambda stages: 3 if how == "cut off" else 100)

    def fail(line, generator):
        if line["type"] == "stage":
            assert len(host.traces()) == 2
            if how == "killed":
                generator._pool._connections["east"].process.kill()
            else:  # From now on, what we send there reaches no one.
                subprocess.run(
                    ["ip", "neigh", "replace", host.address, "lladdr", "2:0:0:0:0:1", "dev", host.link], check=True
                )

    with serving(host.our_address) as server, pytest.raises(HostError, match=f"worker east was lost. {reason}"):
        Played(server.url, Stage(600, rate=10), launcher=launcher, on_line=fail)
    eventually("the host to be clean", lambda: host.traces() == [], 30)


def test_load_from_pods_goes_on_through_a_broken_connection(cluster, locust, api, tmp_path):
    server = urlsplit(cluster["server"])
    relay = Relay(server.hostname, server.port)
    content = yaml.safe_load(Path(cluster["kubeconfig"]).read_text())
    content["clusters"][0]["cluster"] |= {"server": f"https://127.0.0.1:{relay.port}", "tls-server-name": "kubernetes"}
    stages = [{"duration": 2, "users": 4}, {"duration": 5, "rate": 10}]
    given = {"load_from": "pods", "load_workers": 2, "stages": stages, "requests": requests_with_secrets(tmp_path)}
    (tmp_path / "s.yml").write_text(settings(cluster, kubeconfig=content, **given))
    with start(ROOT / "hpa_bench.yml", "-vvvv", "-e", "@s.yml", cwd=tmp_path) as play:
        output = read_until(play, "Sending load") + command_lines()
        for kind in (
            "api/v1/namespaces/fib/configmaps",
            "api/v1/namespaces/fib/pods",
            "apis/batch/v1/namespaces/fib/jobs",
        ):
            output += json.dumps(api("GET", f"/{kind}"))
        eventually("load", lambda: Record.read(tmp_path / "results/far")["load"][2:])
        relay.refusing = True
        relay.drop()
        time.sleep(2)
        relay.refusing = False
        output += play.stdout.read()
    relay.close()
    record = outcome(tmp_path, play, output, "The watches were connected for")

    assert record["lost"]
    assert [line["second"] for line in record["load"]] == list(range(len(record["load"])))
    assert [line["sent"] + line["unsent"] for line in record["load"][4:7]] == [10] * 3
    assert max(line["locust"]["User_Count"] for line in record["load"]) == 4
    assert sum(sum(line["pods"].values()) for line in record["load"]) == sum(line["sent"] for line in record["load"])
    assert all(line["endpoints"]["pay"]["ok"] == line["ok"] for line in record["load"] if line["ok"])
    (load_node,) = {line["node"] for line in record["worker"]}
    (counted,) = {line["name"] for line in record["node"]}
    assert {line["node"] for line in record["pod"]} == {counted} != {load_node}


def test_a_deleted_pod_is_a_lost_worker_and_its_job_is_removed(cluster, locust, client, api, namespace):
    pods = f"/api/v1/namespaces/{namespace}/pods"
    job = WorkerJob("load", 1, None, {"kubernetes.io/hostname": "node-2"}, label_selector("app=none"), 120, 600)

    def delete(line, generator):
        if line.get("second") == 0:
            api("DELETE", pods)

    launcher = PodLauncher(client, namespace, job, client.task.deadline(120))
    with pytest.raises(HostError, match=r"pod-1 was lost.*The pod load-0-\w+ was deleted"):
        Played(f"{cluster['server']}/version", Stage(600, rate=2), launcher=launcher, on_line=delete)
    assert api("GET", f"/apis/batch/v1/namespaces/{namespace}/jobs")["items"] == []
    code = f"/api/v1/namespaces/{namespace}/configmaps/load"
    eventually("the code to go", lambda: client.get(code, client.task.deadline(30)) is None)
    api("DELETE", f"/api/v1/namespaces/{namespace}")
