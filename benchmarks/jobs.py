"""`job_wait` beside kubernetes.core's `k8s_info`, and on 1,000 jobs, each in a real ansible-playbook.

The jobs are batch Jobs on the local cluster that name this benchmark as their manager, so they end when it says.
"""

from __future__ import annotations

import contextlib
import json
import os
import queue
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import psutil

from plugins.module_utils._kube.client import Client
from plugins.module_utils._kube.options import Connection
from plugins.module_utils._task import Task

from .fresh import ROOT
from .observer import local_cluster_up
from .playbook import ANSIBLE_PLAYBOOK

PEER = "ansible==12.3.0"  # Holds kubernetes.core, and needs no Galaxy.
ROUNDS = 12
POLL_SECONDS = 5  # The peer's default.
START_SECONDS = 4  # By then the peer has started and is polling.
MANY = 1000
LIMIT_MB = 200
JOBS = "/apis/batch/v1/namespaces/default/jobs"


def _create(admin: Client, name: str) -> None:
    env = [{"name": f"SETTING_{number}", "value": "x" * 40} for number in range(20)]
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": "none", "env": env}]}
    spec = {"managedBy": "example.com/benchmark", "template": {"spec": pod}}
    admin.once("POST", JOBS, body={"metadata": {"name": name, "labels": {"set": "all"}}, "spec": spec})


def _complete(admin: Client, name: str) -> None:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    conditions = [{"type": each, "status": "True"} for each in ("SuccessCriteriaMet", "Complete")]
    status = {"startTime": now, "completionTime": now, "succeeded": 1, "conditions": conditions}
    admin.once("PATCH", f"{JOBS}/{name}/status", body={"status": status}, content_type="application/merge-patch+json")


class _Play:
    """A running playbook, with the time at which each line of its output came."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self._lines: queue.SimpleQueue[tuple[float, str]] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for line in self.process.stdout or ():
            self._lines.put((time.monotonic(), line))
        self._lines.put((0, ""))

    def says(self, text: str) -> float:
        passed = []
        while text not in (entry := self._lines.get(timeout=120))[1]:
            passed.append(entry[1])
            if not entry[1]:
                raise RuntimeError(f"The playbook ended without saying {text!r}:\n{''.join(passed)}")
        return entry[0]


@contextlib.contextmanager
def _play(tasks: list[dict[str, Any]], kubeconfig: str, collections: Path) -> Iterator[_Play]:
    env = {key: value for key, value in os.environ.items() if not key.startswith("K8S_AUTH_")}
    env |= {"K8S_AUTH_KUBECONFIG": kubeconfig, "ANSIBLE_COLLECTIONS_PATH": str(collections), "ANSIBLE_NOCOLOR": "1"}
    with tempfile.NamedTemporaryFile("w", suffix=".yml") as playbook:
        json.dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}], playbook)
        playbook.flush()
        command = [ANSIBLE_PLAYBOOK, playbook.name]
        with subprocess.Popen(
            command, cwd=ROOT, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                yield _Play(process)
                process.wait(30)
            finally:
                process.terminate()


def lag() -> bool:
    """All sides wait for the same jobs, whose ends are spread evenly over the peer's period."""
    delays = [(number + 0.5) / ROUNDS * POLL_SECONDS for number in range(ROUNDS)]
    random.Random(1).shuffle(delays)
    with contextlib.ExitStack() as stack:
        peer = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        install = ["install", "--quiet", "--no-deps", "--no-compile", "--target", str(peer), PEER]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
        about = json.loads((peer / "ansible_collections/kubernetes/core/MANIFEST.json").read_text())
        kubeconfig = stack.enter_context(local_cluster_up())
        admin = Client(Connection(kubeconfig=kubeconfig, use_environment=False), Task())
        names = [f"job-{number}" for number in range(ROUNDS)]
        for name in names:
            _create(admin, name)

        def side(module: str, collections: Path, **options: Any) -> _Play:
            job = {"api_version": "batch/v1", "kind": "Job", "namespace": "default"}
            tasks = [{module: job | {"name": name} | options} for name in names]
            return stack.enter_context(_play(tasks, kubeconfig, collections))

        waiting = {"wait": True, "wait_condition": {"type": "Complete"}}
        sides = {
            "job_wait": side("scalebench.kube.job_wait", ROOT / "collections"),
            "k8s_info": side("kubernetes.core.k8s_info", peer, **waiting),
            "k8s_info, wait_sleep 1": side("kubernetes.core.k8s_info", peer, **waiting, wait_sleep=1),
        }
        lags: dict[str, list[float]] = {label: [] for label in sides}
        for name, delay in zip(names, delays, strict=True):
            began = max(play.says("TASK [") for play in sides.values())
            time.sleep(max(began + START_SECONDS + delay - time.monotonic(), 0))
            ended = time.monotonic()
            _complete(admin, name)
            for label, play in sides.items():
                lags[label].append((play.says("ok: [localhost]") - ended) * 1000)
            print(f"{name}: " + ", ".join(f"{label} {each[-1]:.0f} ms" for label, each in lags.items()), flush=True)

    print(f"kubernetes.core {about['collection_info']['version']}. Milliseconds from the end to the result:")
    for label, each in lags.items():
        print(f"{label:<23} mean {statistics.mean(each):5.0f}, min {min(each):5.0f}, max {max(each):5.0f}")
    share = statistics.mean(lags["job_wait"]) / statistics.mean(lags["k8s_info"])
    print(f"job_wait has {share:.3f} of the lag of k8s_info; the limit is 0.1.")
    return min(map(min, lags.values())) > 0 and share <= 0.1


def _peak_memory(process: subprocess.Popen[str], peak: dict[str, float]) -> None:
    """A forked worker shares pages with the controller. Summed PSS counts those once, and summed RSS twice."""
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            root = psutil.Process(process.pid)
            sizes = [each.memory_full_info() for each in (root, *root.children(recursive=True))]
            for key in peak:
                peak[key] = max(peak[key], sum(getattr(size, key) for size in sizes) / 1e6)
        time.sleep(0.02)


def _counted(admin: Client, metric: str, verbs: str) -> int:
    """The API server's own count for jobs in one namespace. Its controllers ask across all namespaces."""
    pattern = rf'^{metric}\{{.*resource="jobs",scope="(?:namespace|resource)".*verb="(?:{verbs})".* (\d+)$'
    return sum(map(int, re.findall(pattern, admin.send("GET", "/metrics").data.decode(), re.MULTILINE)))


def many() -> bool:
    peak = {"pss": 0.0, "rss": 0.0}
    with local_cluster_up() as kubeconfig:
        admin = Client(Connection(kubeconfig=kubeconfig, use_environment=False), Task())
        names = [f"job-{number}" for number in range(MANY)]
        for name in names:
            _create(admin, name)
        tasks: list[dict[str, Any]] = [
            {"scalebench.kube.job_wait": {"namespace": "default", "label_selectors": ["set=all"]}, "register": "all"},
            {"ansible.builtin.assert": {"that": f"all.counts.succeeded == all.jobs | length == {MANY}"}},
        ]
        reads = -_counted(admin, "apiserver_request_total", "GET|LIST")
        watches = []
        with _play(tasks, kubeconfig, ROOT / "collections") as play:
            threading.Thread(target=_peak_memory, args=(play.process, peak), daemon=True).start()
            play.says(f"{MANY} Pending")
            for number, name in enumerate(names):
                if number % 200 == 0:
                    watches.append(_counted(admin, "apiserver_longrunning_requests", "WATCH"))
                ended = time.monotonic()
                _complete(admin, name)
            seconds = play.says("ok: [localhost]") - ended
        reads += _counted(admin, "apiserver_request_total", "GET|LIST")
    print(f"{MANY} jobs: at most {max(watches)} watch open, and {reads} other reads.")
    print(f"The result came {seconds:.2f} s after the last job's end.")
    print(f"All of ansible-playbook at its peak: {peak['pss']:.0f} MB PSS, {peak['rss']:.0f} MB as a sum of RSS.")
    return play.process.returncode == 0 and max(watches) == 1 and 0 < peak["pss"] < LIMIT_MB
