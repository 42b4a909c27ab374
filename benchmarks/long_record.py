"""A made-up record of `rampup` played several times over, with 250 pods at each peak. It is for sizes, not answers."""

from __future__ import annotations

import math
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plugins.module_utils._bench.model.latency import bucket
from plugins.module_utils._bench.model.record import RecordWriter
from plugins.module_utils._bench.model.stages import SHIPPED

Line = dict[str, Any]

START, PEAK_PODS, LEAST_PODS, PODS_A_NODE = 1_790_000_000.0, 250, 5, 5
_USERS_A_POD = 150 / PEAK_PODS
_PERCENTILES = ("50", "66", "75", "80", "90", "95", "98", "99", "99.9", "99.99", "100")
_TOTALS = ("Request_Count", "Failure_Count", "Average_Content_Size")
_TIMES = ("Median", "Average", "Min", "Max")
_LOCUST = (
    *("Requests_per_s", "Failures_per_s", *(f"{each}p" for each in _PERCENTILES)),
    *(*(f"Total_{each}" for each in _TOTALS), *(f"Total_{each}_Response_Time" for each in _TIMES)),
)


def _line(kind: str, at: float, /, **fields: Any) -> Line:
    return {"type": kind, "at": round(START + at, 4), **fields}


def _cpu(key: str, percent: int) -> list[Line]:
    return [
        {"type": "Resource", "resource": {"name": "cpu", key: {"type": "Utilization", "averageUtilization": percent}}}
    ]


class _Cluster:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[Line] = []
        self.ready_at: dict[str, float] = {}
        self.answered: set[str] = set()

    def _pod(self, at: float, name: str, index: int | None, **state: Any) -> None:
        node = None if index is None else f"gke-bench-default-pool-1f0c9e2a-{index // PODS_A_NODE:04}"
        fields = {"phase": "Pending", "started": False, "ready": False, "terminating": False} | state
        self.lines.append(_line("pod", at, uid=name, name=name, node=node, restarts=0, trouble=None, **fields))

    def _node(self, at: float, index: int, **more: Any) -> None:
        name = f"gke-bench-default-pool-1f0c9e2a-{index // PODS_A_NODE:04}"
        facts = {"cpu": "7910m", "machine_type": "n2-standard-8", "zone": "us-central1-a", "pool": "default-pool"}
        self.lines.append(_line("node", at, uid=name, name=name, ready="True", schedulable=True, **facts, **more))

    def scale(self, at: float, wanted: int) -> None:
        self.lines.append(_line("target", at, uid="t", name="fib", desired=wanted, replicas=wanted, ready=wanted))
        while (index := len(self.ready_at)) < wanted:
            name, pace = f"fib-7c9d8b6f54-{self.random.getrandbits(32):08x}", 1 if at > 0 else 0
            scheduled = at + pace * self.random.uniform(9, 12)
            ready = scheduled + pace * self.random.uniform(2, 4)
            if index % PODS_A_NODE == 0:
                self._node(at + pace * 8, index, listed=not pace)
            self._pod(at + pace * 0.05, name, None)
            self._pod(scheduled, name, index)
            self._pod(ready - pace, name, index, phase="Running", started=True)
            self._pod(ready, name, index, phase="Running", started=True, ready=True)
            self.ready_at[name] = ready
        while len(self.ready_at) > wanted:
            name, index = self.ready_at.popitem()[0], len(self.ready_at)
            self._pod(at + 0.1, name, index, phase="Running", terminating=True)
            self._pod(at + 5, name, index, phase="Succeeded", terminating=True, gone=True)
            if index % PODS_A_NODE == 0:
                self._node(at + 6, index, gone=True)

    def second(self, index: int, users: int) -> None:
        ready = [name for name, at in self.ready_at.items() if at < index]
        busy = users / _USERS_A_POD / len(ready)
        if index % 15 == 7:
            self.lines.append(_line("hpa", index, uid="h", metrics=_cpu("current", round(70 * busy)), conditions={}))
            usage = [
                {"pod": name, "until": START + index, "window_s": 15, "cpu": {"web": 0.7 * busy}} for name in ready
            ]
            self.lines.append(_line("usage", index, pods=usage))
            wanted = min(max(math.ceil(users / _USERS_A_POD - 1e-9), LEAST_PODS), PEAK_PODS)
            if wanted != len(self.ready_at):
                self.scale(index + 0.01, wanted)
        pods = Counter(self.random.choices(ready, k=users))
        first = {name: START + index + 0.5 for name in pods if name not in self.answered}
        self.answered |= first.keys()
        latency = Counter(bucket(self.random.lognormvariate(5, 0.3) * max(busy, 1) ** 2) for _ in range(users))
        locust = {"User_Count": users} | {name: round(self.random.uniform(0, 999), 3) for name in _LOCUST}
        counts = {"sent": users, "ok": users, "unsent": 0, "late": 0, "stalled_s": 0, "failed": {}}
        answers = {"latency": latency, "pods": pods, "first_answers": first, "locust": locust}
        self.lines.append(_line("load", index + 1, second=index, **counts, **answers))


def lines(rounds: int, seed: int = 1) -> Iterator[Line]:
    stages, cluster, elapsed = SHIPPED["rampup"] * rounds, _Cluster(seed), 0
    cluster.scale(-5, LEAST_PODS)
    for number, stage in enumerate(stages, 1):
        cluster.lines.append(_line("stage", elapsed, number=number, users=stage["users"], spawn_rate=100))
        for index in range(elapsed, int(elapsed + stage["duration"])):
            cluster.second(index, stage["users"])
        elapsed += int(stage["duration"])
    hpa = {"minReplicas": LEAST_PODS, "maxReplicas": PEAK_PODS, "metrics": _cpu("target", 70)}
    containers = [{"name": "web", "image": "python:3.12-slim", "resources": {"requests": {"cpu": "1"}}}]
    yield _line("run", -9, format=1, run_id=f"long-{seed}", owner="", metadata={}, settings={"stages": stages})
    yield _line("subject", -9, namespace="fib", kind="Deployment", name="fib", hpa=hpa, containers=containers)
    yield from (_line("synced", -4, source=source) for source in ("target", "hpa", "pod", "node"))
    yield _line("load_start", 0)
    yield from sorted(cluster.lines, key=lambda line: line["at"])
    yield _line("load_end", elapsed)
    yield _line("end", elapsed + 1, error=None)


if __name__ == "__main__":
    RecordWriter(Path(sys.argv[1]), new=True).write(*lines(int(sys.argv[2])))
