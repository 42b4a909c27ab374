"""The observer beside one-second polling, over a whole `rampup` run of the playbook on the local cluster.

The HPA is held still, and the replicas are changed from here at known times. The API server itself counts each
side's requests: each has a service account, and a flow schema for it.
"""

from __future__ import annotations

import contextlib
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plugins.module_utils._bench.model.record import Record
from plugins.module_utils._kube.client import Client
from plugins.module_utils._kube.options import Connection
from plugins.module_utils._task import Task

from .fresh import ROOT
from .playbook import command_for

TARGET = "/apis/apps/v1/namespaces/fib/deployments/fib"
LOAD_SECONDS = 900
SETTINGS = {
    "hpa_bench_provider": "existing",
    "hpa_bench_profile": "rampup",
    "hpa_bench_image": "localhost/scalebench/python:3",
    "hpa_bench_fib_n": 15,
    "hpa_bench_behavior": {"scaleUp": {"selectPolicy": "Disabled"}, "scaleDown": {"selectPolicy": "Disabled"}},
    "hpa_bench_run_id": "observer",
}


@dataclass(frozen=True)
class Write:
    replicas: int
    sent: float
    answered: float


@contextlib.contextmanager
def local_cluster_up(options: str = "") -> Iterator[str]:
    """Gives its kubeconfig. `options` are those of local_cluster, as in `nodes=2`."""

    def converge(state: str) -> str:
        become = ["--become"] if os.geteuid() else []
        command = [str(Path(sys.executable).with_name("ansible")), "localhost", *become, "-m"]
        command += ["scalebench.kube.local_cluster", "-a", f"name=figures state={state} {options}"]
        return subprocess.check_output(command, cwd=ROOT, text=True, stdin=subprocess.DEVNULL)

    try:
        yield re.findall(r'kubeconfig"?: "?([^\s",]+)', converge("present"))[-1]
    finally:
        converge("absent")


def _counted_account(admin: Client, name: str) -> str:
    """The token of an administrator whose requests the server counts under that name."""
    accounts, metadata = "/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": name}}
    account = {"name": name, "namespace": "default"}
    admin.once("POST", accounts, body=metadata)
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"}
    binding = {**metadata, "roleRef": role, "subjects": [{"kind": "ServiceAccount", **account}]}
    admin.once("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", body=binding)
    every = ["*"]
    rule = {
        "subjects": [{"kind": "ServiceAccount", "serviceAccount": account}],
        "resourceRules": [
            dict.fromkeys(("verbs", "apiGroups", "resources", "namespaces"), every) | {"clusterScope": True}
        ],
        "nonResourceRules": [{"verbs": every, "nonResourceURLs": every}],
    }
    spec = {"matchingPrecedence": 50, "priorityLevelConfiguration": {"name": "workload-high"}, "rules": [rule]}
    admin.once("POST", "/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas", body={**metadata, "spec": spec})
    return str(admin.once("POST", f"{accounts}/{name}/token", body={"spec": {}})["status"]["token"])


def _requests(admin: Client, name: str) -> int:
    pattern = rf'^apiserver_flowcontrol_dispatched_requests_total\{{flow_schema="{name}".* (\d+)$'
    return sum(map(int, re.findall(pattern, admin.send("GET", "/metrics").data.decode(), re.MULTILINE)))


def _poll(client: Client, seen: list[tuple[float, int]]) -> None:
    """As PerfKitBenchmarker does, less the start of kubectl: the replicas and the nodes, once a second."""
    start = time.time()
    for second in range(LOAD_SECONDS):
        time.sleep(max(start + second - time.time(), 0))
        replicas = client.once("GET", TARGET)["spec"]["replicas"]
        seen.append((time.time(), replicas))
        client.once("GET", "/api/v1/nodes")


def _scale(admin: Client) -> list[Write]:
    writes: list[Write] = []
    seeded, end = random.Random(1), time.time() + LOAD_SECONDS - 10
    while time.time() < end:
        time.sleep(seeded.uniform(2, 6))
        replicas, sent = (2, 3, 2, 1)[len(writes) % 4], time.time()
        body = {"spec": {"replicas": replicas}}
        admin.once("PATCH", f"{TARGET}/scale", body=body, content_type="application/merge-patch+json")
        writes.append(Write(replicas, sent, time.time()))
    return writes


def _lags(writes: list[Write], seen: list[tuple[float, int]], since: str) -> list[float]:
    stamps = (next((at for at, n in seen if at >= w.sent and n == w.replicas), math.inf) for w in writes)
    return sorted((at - getattr(write, since)) * 1000 for at, write in zip(stamps, writes, strict=True))


def _p(values: list[float], percent: int) -> float:
    return values[math.ceil(len(values) * percent / 100) - 1]


def run() -> bool:
    polled: list[tuple[float, int]] = []
    with local_cluster_up() as kubeconfig, tempfile.TemporaryDirectory() as results:
        admin = Client(Connection(kubeconfig=kubeconfig, use_environment=False), Task())
        ours, theirs = (_counted_account(admin, name) for name in ("watching", "polling"))
        poller = Client(
            Connection(host=admin.server, api_key=theirs, validate_certs=False, use_environment=False), Task()
        )
        env = {key: value for key, value in os.environ.items() if not key.startswith("K8S_AUTH_")}
        env |= {"K8S_AUTH_HOST": admin.server, "K8S_AUTH_API_KEY": ours, "K8S_AUTH_VERIFY_SSL": "false"}
        command = command_for("hpa_bench.yml", SETTINGS | {"hpa_bench_results_dir": results})
        with subprocess.Popen(
            command, cwd=ROOT, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        ) as play:
            assert play.stdout
            for line in play.stdout:
                print(line, end="", flush=True)
                if "Sending load" in line:
                    break
            else:
                return False
            polling = threading.Thread(target=_poll, args=(poller, polled), daemon=True)
            polling.start()
            threading.Thread(target=sys.stdout.writelines, args=(play.stdout,), daemon=True).start()
            writes = _scale(admin)
            polling.join()
            play.wait()
        watched = [(line["at"], line["desired"]) for line in Record.read(Path(results, "observer"))["target"]]
        requests = {name: _requests(admin, name) for name in ("watching", "polling")}

    print(f"{len(writes)} changes of the replicas. Milliseconds until each was stamped, p50 / p99 / max:")
    for name, seen in {"watching": watched, "polling": polled}.items():
        for since in ("sent", "answered"):
            lags = _lags(writes, seen, since)
            print(
                f"{name:<9} since the write was {since:<9}" + " / ".join(f"{_p(lags, n):7.1f}" for n in (50, 99, 100))
            )
    share = requests["watching"] / requests["polling"]
    print(
        f"API requests: {requests['watching']} for the whole playbook, {requests['polling']} for polling: {share:.3f}"
    )
    return play.returncode == 0 and _p(_lags(writes, watched, "sent"), 99) <= 50 and 0 < share <= 0.1
