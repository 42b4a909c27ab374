"""What the drain benchmarks share: a real control plane with played kubelets, and one measured drain on it."""

from __future__ import annotations

import contextlib
import importlib
import json
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from .fresh import ROOT
from .playbook import ANSIBLE_PLAYBOOK

LIMIT_SECONDS = 600

# The command that drains these nodes of this control plane.
Tool = Callable[[Any, list[str]], list[str]]


@dataclass(frozen=True)
class Shape:
    nodes: int
    budgets: int
    pods_each: int = 10  # Under each budget, which is `maxUnavailable: 1`.
    ready_after: float = 1

    @property
    def pods(self) -> int:
        return self.budgets * self.pods_each


@dataclass(frozen=True)
class Figures:
    seconds: float
    requests: int
    megabytes: float
    succeeded: bool
    left: int
    violations: int
    gaps: int

    @property
    def sound(self) -> bool:
        return self.succeeded and not (self.left or self.violations or self.gaps)

    def __str__(self) -> str:
        return (
            f"{self.seconds:6.1f} s, {self.requests:5} eviction requests, {self.megabytes:4.0f} MB, "
            f"{self.violations} budgets violated, {self.gaps} watch gaps"
            + ("" if self.succeeded and not self.left else f", UNFINISHED with {self.left} pods left")
        )


def support(name: str) -> Any:
    """The tests' helpers, which import the collection by its name."""
    if (collections := str(ROOT / "collections")) not in sys.path:
        sys.path.append(collections)
    return importlib.import_module(f"tests.support.{name}")


@contextlib.contextmanager
def control_plane() -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as scratch:
        plane = support("control_plane").ControlPlane(Path(scratch))
        plane.start()
        try:
            yield plane
        finally:
            plane.stop()


def ours(plane: Any, nodes: list[str]) -> list[str]:
    task = {"scalebench.kube.drain": {"kubeconfig": str(plane.kubeconfig), "nodes": nodes}}
    playbook = plane.directory / "drain.yml"
    playbook.write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": [task]}]))
    return [ANSIBLE_PLAYBOOK, str(playbook)]


def kubectl(plane: Any, nodes: list[str]) -> list[str]:
    cache = f"--cache-dir={plane.directory / 'kubectl'}"
    return [str(plane.bin / "kubectl"), f"--kubeconfig={plane.kubeconfig}", cache, "drain", *nodes]


def measure(
    plane: Any,
    shape: Shape,
    tool: Tool,
    *,
    limit: float = LIMIT_SECONDS,
    witness_at: str | None = None,
    midway: Callable[[], None] | None = None,
) -> Figures:
    """Fill the nodes, and drain them to spare ones. `midway` is called once a third of the pods are gone."""
    disruption, namespace = support("disruption"), f"drain-{secrets.token_hex(3)}"
    client, outside = (disruption.connect(plane.kubeconfig, host) for host in (None, witness_at))
    workloads = disruption.Workloads(client, namespace)
    nodes, spare = ([f"{namespace}-{kind}{n}" for n in range(shape.nodes)] for kind in ("old", "new"))
    with support("kubelet").Kubelet(client, namespace, nodes + spare) as kubelet:
        kubelet.targets = nodes
        for number in range(shape.budgets):
            workloads.app(f"app{number}", shape.pods_each)
            workloads.budget(f"app{number}", maxUnavailable=1)
        workloads.settle(shape.pods, LIMIT_SECONDS)
        kubelet.targets, kubelet.ready_after = spare, shape.ready_after

        def left() -> int:
            return sum(len(workloads.pods(node)) for node in nodes)

        def interfere() -> None:
            if midway:
                disruption.eventually(lambda: left() <= shape.pods * 2 / 3, LIMIT_SECONDS)
                midway()

        before = disruption.eviction_requests(client)
        with disruption.Witness(outside, namespace) as witness:
            (meddler := threading.Thread(target=interfere, daemon=True)).start()
            succeeded, seconds, megabytes = _time(tool(plane, nodes), plane.directory / "output", limit)
            meddler.join()
            remaining = left()
        requests = disruption.eviction_requests(client) - before
    violations = sum(fewest < shape.pods_each - 1 for fewest in witness.fewest.values())
    return Figures(seconds, requests, megabytes, succeeded, remaining, violations, witness.gaps)


def _time(command: list[str], log: Path, limit: float) -> tuple[bool, float, float]:
    """Success, seconds, and the peak of the resident megabytes of all the command's processes together."""
    began, peak = time.monotonic(), 0
    with log.open("w") as output:
        process = psutil.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    while (code := process.poll()) is None and time.monotonic() - began < limit:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    seconds = time.monotonic() - began
    if code is None:
        process.kill()
        process.wait()
    elif code:
        print(*(line for line in log.read_text().splitlines() if "error" in line.lower()), sep="\n")
    return code == 0, seconds, peak / 1e6
