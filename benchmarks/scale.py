"""Whether the observer keeps up with 5,000 pods on 500 nodes, and whether a measurement's memory stays flat."""

from __future__ import annotations

import contextlib
import itertools
import math
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from plugins.module_utils._bench.analysis.timeline import Timeline
from plugins.module_utils._bench.model.record import Record

from .crowd import Crowd, api_server
from .server import counting

PODS, NODES = 5000, 500
LAG_MS = 100
SHORT_SECONDS, RATE, PODS_A_SECOND, GROWTH = 15, 300, 5, 0.05

_UNTIL_TOLD = """
import pathlib
from locust import FastHttpUser, LoadTestShape, constant, task
class Visitor(FastHttpUser):
    wait_time = constant(1)
    @task
    def visit(self):
        self.client.get("/")
class UntilTold(LoadTestShape):
    def tick(self):
        return None if pathlib.Path(__file__).with_name("enough").exists() else (10, 10)
"""


def observer() -> bool:
    print(f"{PODS} pods start on {NODES} nodes as fast as the API server takes them. The measurement has one core.")
    with (
        api_server() as (client, kubeconfig, cores),
        counting(0, cores[1]) as (url, _),
        tempfile.TemporaryDirectory() as scratch,
        ThreadPoolExecutor(4) as pool,
    ):
        crowd, folder = Crowd(client, kubeconfig, "crowd"), Path(scratch)
        list(pool.map(crowd.add_node, (f"node-{number}" for number in range(NODES))))
        (folder / "shape.py").write_text(_UNTIL_TOLD)

        def start(number: int) -> float:
            if number < NODES * 2:
                crowd.beat(f"node-{number % NODES}")
            return crowd.start_pod(f"web-{number}", f"node-{number % NODES}")

        with crowd.measured(cores[0], url=url, locustfile=folder / "shape.py", run_dir=folder) as process:
            watched = psutil.Process(process.pid)
            began, cpu = time.time(), sum(watched.cpu_times()[:2])
            ready_at = list(pool.map(start, range(PODS)))
            seconds, cpu = time.time() - began, sum(watched.cpu_times()[:2]) - cpu
            megabytes = watched.memory_info().rss / 1e6
            (folder / "enough").touch()
        record = Record.read(folder)
    stamps = {line["name"]: line["at"] for line in reversed(record["pod"]) if line["ready"]}
    lags = sorted((stamps.get(f"web-{number}", math.inf) - at) * 1000 for number, at in enumerate(ready_at))
    p50, p99, most = (lags[math.ceil(PODS * share) - 1] for share in (0.5, 0.99, 1))
    changes, coverage = len(record["pod"]) - 1, Timeline(record).coverage
    print(f"{changes} of {PODS * 3} changes of pods recorded in {seconds:.0f} s, and {len(record['node'])} nodes.")
    print(f"From a write's confirmation to its stamp: p50 {p50:.1f} ms, p99 {p99:.1f} ms, at most {most:.1f} ms.")
    print(f"{cpu / seconds:.1%} of the core, {cpu / changes * 1000:.2f} ms a change, {megabytes:.0f} MB.")
    print(f"The cluster was watched for {coverage or 0:.1%} of the time.")
    return process.returncode == 0 and changes == PODS * 3 and coverage == 1 and p99 <= LAG_MS


def _peak_memory(crowd: Crowd, url: str, core: int, seconds: int, workers: int) -> float:
    """Megabytes of the measurement and all its processes: the sum of each one's peak."""
    peaks: dict[int, int] = {}
    stages = [{"duration": seconds, "rate": RATE}]
    with tempfile.TemporaryDirectory() as folder:
        with crowd.measured(core, url=url, stages=stages, load_workers=workers, run_dir=folder) as process:
            family = [first := psutil.Process(process.pid), *first.children(recursive=True)]
            for number in itertools.takewhile(lambda _: process.poll() is None, range((seconds + 60) * PODS_A_SECOND)):
                crowd.start_pod(f"web-{number}", "node-0")
                if number >= 10:
                    crowd.delete_pod(f"web-{number - 10}")
                for each in family:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss)
                time.sleep(1 / PODS_A_SECOND)
        served = sum(line["ok"] for line in Record.read(Path(folder))["load"])
    if process.returncode or served < 0.9 * RATE * seconds:
        raise RuntimeError(f"Only {served} requests were answered in {seconds} s.")
    return sum(peaks.values()) / 1e6


def memory() -> bool:
    print(f"{RATE} requests a second, while up to {PODS_A_SECOND} pods a second come and go. Peak resident memory:")
    cases = list(itertools.product((SHORT_SECONDS, SHORT_SECONDS * 10), (1, 2)))
    with api_server() as (client, kubeconfig, cores), counting(0, cores[1]) as (url, _), ThreadPoolExecutor(4) as pool:
        crowds = [Crowd(client, kubeconfig, f"run-{number}") for number in range(len(cases))]
        runs = pool.map(lambda crowd, case: _peak_memory(crowd, url, cores[0], *case), crowds, cases)
        peaks = dict(zip(cases, runs, strict=True))
    met = True
    for workers, name in ((1, "one process"), (2, "two workers")):
        short, long = peaks[SHORT_SECONDS, workers], peaks[SHORT_SECONDS * 10, workers]
        print(
            f"{name}: {short:.1f} MB for {SHORT_SECONDS} s, {long:.1f} MB for ten times that: {long / short - 1:+.1%}"
        )
        met &= long <= short * (1 + GROWTH)
    return met
