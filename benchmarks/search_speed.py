"""The module hpa_tune with 1,000 candidates over a day of traffic, as Ansible runs it."""

from __future__ import annotations

import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .drain_scene import support
from .fresh import ROOT

CANDIDATES = 1000
PEAK_RATE = 400
LIMIT_SECONDS, LIMIT_MEGABYTES = 60, 1000


def _day() -> str:
    """A rate for each minute: low at night, high at noon and higher in the evening, with noise and a few bursts."""
    rng, rows = random.Random(0), ["time,requests per second"]
    for minute in range(24 * 60):
        hour = minute / 60
        rate = 0.1 + 0.5 * math.exp(-(((hour - 12) / 3) ** 2)) + 0.8 * math.exp(-(((hour - 20) / 2) ** 2))
        burst = 1.3 if rng.random() < 0.02 else 1
        rows.append(f"2026-03-14 {minute // 60:02}:{minute % 60:02}:00,{rate * burst * rng.uniform(0.95, 1.05):.4f}")
    return "\n".join(rows)


def options(scratch: Path) -> dict[str, object]:
    """The fitted run is one of the tests' model cluster, with Kubernetes' usual periods."""
    (scratch / "day.csv").write_text(_day())
    return {
        "runs": [str(support("played_runs").stored(scratch / "run", most=80))],
        "traffic": {"file": str(scratch / "day.csv"), "unit": "per_second", "peak": PEAK_RATE, "arrivals": "poisson"},
        "objective_window": 60,
        "allowed_outside": "5m",
        "candidates": CANDIDATES,
    }


def run() -> bool:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        tasks = [
            {"scalebench.kube.hpa_tune": options(scratch), "register": "found"},
            {"ansible.builtin.assert": {"that": f"found.tuning.candidates | length == {CANDIDATES}", "quiet": True}},
        ]
        (scratch / "tune.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
        command = [str(Path(sys.executable).with_name("ansible-playbook")), str(scratch / "tune.yml")]
        began = time.monotonic()
        with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL) as playbook:
            _, status, usage = os.wait4(playbook.pid, 0)
    seconds, megabytes = time.monotonic() - began, usage.ru_maxrss / 1024
    print(f"{seconds:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, and {megabytes:.0f} MB at most.")
    return status == 0 and seconds <= LIMIT_SECONDS and megabytes <= LIMIT_MEGABYTES
