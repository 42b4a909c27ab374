"""A service that Helm has deployed, measured by one command under an hour of the World Cup 98 trace.

`kubectl get -w` is the referee for its scalings. The trace is not part of the project: WORLD_CUP_TRACE has its path.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from plugins.module_utils._bench.analysis.scalings import ScalingSummary
from plugins.module_utils._bench.analysis.summary import Summary
from plugins.module_utils._bench.analysis.timeline import Timeline
from plugins.module_utils._bench.model.record import Record
from plugins.module_utils._bench.output.html import headline
from plugins.module_utils._bench.workload import programs
from plugins.module_utils._local.cache import default_cache
from plugins.module_utils._local.programs import kubectl
from plugins.module_utils._local.wait import Waiter
from plugins.module_utils._task import Task

from . import checkout
from .fresh import ROOT
from .observer import local_cluster_up
from .playbook import command_for

TRACE = os.environ.get("WORLD_CUP_TRACE", "")
WHERE = "Set WORLD_CUP_TRACE to the path of invocation_count.csv, from github.com/nimamahmoudi/worldcup98-dataset."
# The load doubles, and then falls to a third of that peak.
TRAFFIC = {"start": "1998-06-25 15:25", "duration": "1h", "speed": 15, "peak": 50}
PERIOD = 5
TOLERANCE = 0.3
NAMESPACE, NAME = "world-cup", "checkout"

_IMAGE, _TAG = "localhost/scalebench/python", "3"
_PROBE = {"httpGet": None, "tcpSocket": {"port": "http"}, "periodSeconds": 1, "failureThreshold": 30}
_VALUES = {
    "image": {"repository": _IMAGE, "tag": _TAG},
    "service": {"port": checkout.PORT},
    "resources": {"requests": {"cpu": "100m", "memory": "32Mi"}},
    "livenessProbe": None,
    "readinessProbe": _PROBE,
    "autoscaling": {"enabled": True, "maxReplicas": 10, "targetCPUUtilizationPercentage": 70},
}
# What is added to the templates of `helm create`, each before a line of theirs.
_ADDITIONS = {
    ("deployment.yaml", "      containers:\n"): """\
      terminationGracePeriodSeconds: 4
      initContainers:
        - {name: migrate, image: IMAGE, command: [sleep, "1"]}
""",
    ("deployment.yaml", "        - name: {{ .Chart.Name }}\n"): """\
        - {name: agent, image: IMAGE, command: [sleep, "3600"], resources: {requests: {cpu: 10m, memory: 8Mi}}}
""",
    ("deployment.yaml", "          imagePullPolicy:"): """\
          command: [python3, -c, {{ .Files.Get "checkout.py" | toJson }}]
""",
    ("hpa.yaml", "  metrics:\n"): """\
  behavior: {scaleDown: {stabilizationWindowSeconds: 15}}
""",
}


class Change(NamedTuple):
    at: float
    before: int
    after: int


def _install(kubeconfig: str, scratch: Path) -> None:
    helm, chart = programs.find("helm", Waiter(Task(), 600)), scratch / "chart" / NAME
    chart.parent.mkdir()
    subprocess.run([helm, "create", chart], check=True)
    for (name, before), addition in _ADDITIONS.items():
        template = chart / "templates" / name
        head, tail = template.read_text().split(before)
        template.write_text(head + addition.replace("IMAGE", f'"{_IMAGE}:{_TAG}"') + before + tail)
    (chart / "checkout.py").write_text(Path(checkout.__file__).read_text())
    command = [helm, "install", NAME, str(chart), "--kubeconfig", kubeconfig, "--namespace", NAMESPACE]
    command += ["--create-namespace", "--values=-", "--wait", "--hide-notes"]
    subprocess.run(command, input=yaml.safe_dump(_VALUES), text=True, check=True)


@contextlib.contextmanager
def _watching(kubeconfig: str) -> Iterator[list[tuple[float, int]]]:
    """Gives the Deployment's wanted replicas, each with the time at which kubectl printed it."""
    command = [
        str(kubectl(default_cache())),
        "--kubeconfig",
        kubeconfig,
        "--namespace",
        NAMESPACE,
    ]
    command += ["get", "deployment", NAME, "-w", '--output=jsonpath={.spec.replicas}{"\\n"}']
    seen: list[tuple[float, int]] = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:

        def read() -> None:
            for line in watcher.stdout or ():
                seen.append((time.time(), int(line)))

        reader = threading.Thread(target=read)
        reader.start()
        try:
            yield seen
        finally:
            watcher.terminate()
            reader.join()


def _play(kubeconfig: str, traffic: dict[str, Any], results: Path) -> int:
    settings = {
        "hpa_bench_provider": "existing",
        "hpa_bench_kubeconfig": kubeconfig,
        "hpa_bench_deployed": f"{NAMESPACE}/{NAME}",
        "hpa_bench_requests": [{"path": "/checkout", "json": {"seats": 2}}],
        "hpa_bench_traffic": traffic,
        "hpa_bench_results_dir": str(results),
        "hpa_bench_run_id": NAME,
    }
    command = command_for("hpa_bench.yml", settings)
    return subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, timeout=1200, check=False).returncode


def _has_full_headline(summary: Summary) -> bool:
    tiles = headline.tiles(summary)
    print(headline.verdict(summary).title)
    for tile in tiles:
        print(f"  {tile.title}: {tile.value or 'MISSING'} ({tile.note})")
    capacity = summary["capacity"]["per_pod"]
    print(f"  Load a pod can serve: {capacity or 'MISSING'}")
    return all(tile.value for tile in tiles) and capacity is not None


def _agree(scalings: list[ScalingSummary], changes: list[Change]) -> bool:
    ours = [Change(each["at_s"], each["replicas_before"], each["replicas_after"]) for each in scalings]
    print(f"{'scalings':<24}{'kubectl get -w':<24}difference")
    agree = bool(changes)
    for our, their in zip_longest(ours, changes):
        cells = (f"{each.before} to {each.after} at {each.at:.3f} s" if each else "none" for each in (our, their))
        print(*(f"{cell:<23}" for cell in cells), f"{our.at - their.at:+.3f} s" if our and their else "")
        agree &= bool(our and their and our[1:] == their[1:] and abs(our.at - their.at) <= TOLERANCE)
    return agree


def measure(kubeconfig: str, traffic: dict[str, Any], scratch: Path) -> bool:
    _install(kubeconfig, scratch)
    with _watching(kubeconfig) as seen:
        failed = _play(kubeconfig, traffic, scratch)
    if not (scratch / NAME / "summary.json").exists():
        return False
    summary: Summary = json.loads((scratch / NAME / "summary.json").read_bytes())
    timeline = Timeline(Record.read(scratch / NAME))
    changes = [
        Change(at - timeline.start, before, after)
        for (_, before), (at, after) in pairwise(seen)
        if before != after and timeline.start <= at <= timeline.end
    ]
    return all([not failed, _has_full_headline(summary), _agree(summary["scalings"], changes)])


def run() -> bool:
    if not Path(TRACE).is_file():
        print(WHERE)
        return False
    options = f"hpa_sync_period={PERIOD} metrics_resolution={PERIOD}"
    with local_cluster_up(options) as kubeconfig, tempfile.TemporaryDirectory() as scratch:
        return measure(kubeconfig, TRAFFIC | {"file": str(Path(TRACE).absolute())}, Path(scratch))
