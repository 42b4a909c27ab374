"""Node scaling on the local cluster: whether a known boot delay shows in its phase, and what a run leaves behind."""

from __future__ import annotations

import importlib
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from plugins.module_utils._bench.analysis.nodes import PHASES as NODE_PHASES
from plugins.module_utils._bench.model.stages import SHIPPED
from plugins.module_utils._local.site import Site
from plugins.module_utils._local.wait import Waiter
from plugins.module_utils._task import Task

from .fresh import ROOT
from .instrument import COMMON, summaries
from .playbook import command_for

DELAY = 30
SPEED_UP = 12
CLUSTER = "test-nodes"
POD_PHASES = ("starting_s", "turning_ready_s")
SETTINGS = {"hpa_bench_cluster_name": CLUSTER, "hpa_bench_local_sync_period": 2}
# One pod fills a node, so the first pod that the HPA adds needs a new one.
ONE_NEW_NODE = SETTINGS | {
    "hpa_bench_local_max_nodes": 2,
    "hpa_bench_local_node_cpu": "50m",
    "hpa_bench_max_replicas": 2,
}


def _stages(seconds: float) -> list[dict[str, float]]:
    return [{"duration": 2, "rate": 1}, {"duration": seconds, "rate": 25}]


def boot_delay() -> bool:
    """The delay must be the node's `node_provisioning_s`, within 2 s, and move no other phase by more than that."""
    sides = []
    for delay in (0, DELAY):
        (run,) = summaries(
            ONE_NEW_NODE | {"hpa_bench_local_node_boot_delay": delay, "hpa_bench_stages": _stages(max(delay, 4) + 20)}
        )
        (node,), (pod,) = run["new_nodes"], run["pods"]
        sides.append({name: node[name] for name in NODE_PHASES} | {name: pod[name] for name in POD_PHASES})
    without, delayed = sides
    print(f"{'':<22}{'no delay':>10}{f'{DELAY} s delay':>12}")
    for name in without:
        print(f"{name:<22}{without[name]!s:>10}{delayed[name]!s:>12}")
    if None in (*without.values(), *delayed.values()):
        return False
    shown = abs(delayed.pop("node_provisioning_s") - DELAY) <= 2
    return shown and all(abs(seconds - without[name]) <= 2 for name, seconds in delayed.items())


def rampup() -> bool:
    """The nodes must grow to three and fall back to one. The host must be as it was, after that and after a kill."""
    if os.geteuid() != 0:
        sys.exit("This benchmark compares the host's state, which needs root.")
    snapshot = importlib.import_module("tests.cluster.snapshot")  # The tests are not typed.
    before = snapshot.take()
    (run,) = summaries(
        SETTINGS
        | {
            "hpa_bench_stages": _scaled_down_rampup(),
            "hpa_bench_max_replicas": 6,
            "hpa_bench_local_max_nodes": 3,
            "hpa_bench_local_node_cpu": "100m",
            "hpa_bench_local_node_idle_time": 5,
            "hpa_bench_tail_timeout": 90,
        }
    )
    nodes, gone = run["nodes"], run["node_scaling"]["surplus_nodes_gone_s"]
    print(
        f"nodes: {nodes['start']} at the start, {nodes['peak']} at the peak; peak replicas: {run['replicas']['peak']}"
    )
    print("medians:", run["node_scaling"])
    after_the_run = snapshot.changes_since(before)
    print("changes on the host after the run:", after_the_run or "none", flush=True)
    _kill_while_a_node_starts()
    after_the_kill = snapshot.changes_since(before)
    print("changes on the host after a kill and teardown.yml:", after_the_kill or "none")
    return (nodes["start"], nodes["peak"]) == (1, 3) and gone is not None and not (after_the_run or after_the_kill)


def _scaled_down_rampup() -> list[dict[str, float]]:
    """The profile's shape, in a twelfth of the time. A request a second stands for each of its users."""
    return [{"duration": stage["duration"] / SPEED_UP, "rate": stage["users"]} for stage in SHIPPED["rampup"]]


def _kill_while_a_node_starts() -> None:
    """Kill the playbook and the node autoscaler when the new node has its namespaces and no kubelet yet."""
    site = Site(CLUSTER, Path("/var/lib"))
    with tempfile.TemporaryDirectory() as scratch:
        settings = COMMON | ONE_NEW_NODE | {"hpa_bench_stages": _stages(120), "hpa_bench_results_dir": scratch}
        playbook = _start("hpa_bench.yml", settings)

        def not_starting() -> str | None:
            if playbook.poll() is not None:
                sys.exit("The playbook ended before a node was added.")
            return None if (site.private / "node-2/containerd.log").exists() else "no node starts"

        try:
            Waiter(Task(), 300).until("a new node", not_starting)
            for pid in site.autoscaler.processes():
                os.kill(pid, signal.SIGKILL)
        finally:
            playbook.kill()
            playbook.wait()
            if _start("playbooks/teardown.yml", settings).wait(300):
                sys.exit("teardown.yml failed.")


def _start(playbook: str, settings: dict[str, Any]) -> subprocess.Popen[bytes]:
    command = command_for(playbook, settings)
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
