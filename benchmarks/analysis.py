"""`hpa_report` on a record ten times the size of a `rampup` run with 250 pods."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .fresh import ROOT
from .playbook import ANSIBLE_PLAYBOOK

ROUNDS, LIMIT_SECONDS, LIMIT_MEMORY_MB, LIMIT_REPORT_MB = 10, 30, 500, 10


def run() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        # In a process of its own: a child's peak memory starts at its parent's.
        subprocess.run([sys.executable, "-m", "benchmarks.long_record", scratch, str(ROUNDS)], cwd=ROOT, check=True)
        task = {"scalebench.kube.hpa_report": {"run_dir": scratch}, "register": "report"}
        playbook = Path(scratch, "play.yml")
        playbook.write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": [task]}]))
        command = [ANSIBLE_PLAYBOOK, str(playbook)]
        began = time.monotonic()
        with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds, memory = time.monotonic() - began, usage.ru_maxrss * 1024 / 1e6
        if status:
            print(f"{' '.join(command)} failed.")
            return False
        sizes = {path.name: path.stat().st_size / 1e6 for path in sorted(Path(scratch).iterdir()) if path != playbook}
        summary = json.loads(Path(scratch, "summary.json").read_text())
    print(f"{summary['duration_s']:.0f} s of load, {summary['replicas']['peak']} pods at the peak, ", end="")
    print(f"{len(summary['pods'])} new pods, {len(summary['steps'])} steps")
    print(", ".join(f"{name} {size:.1f} MB" for name, size in sizes.items()))
    print(f"{seconds:.1f} s (limit {LIMIT_SECONDS}), {memory:.0f} MB of memory (limit {LIMIT_MEMORY_MB})")
    small = memory < LIMIT_MEMORY_MB and sizes["report.html"] < LIMIT_REPORT_MB
    return bool(summary["valid"]) and seconds < LIMIT_SECONDS and small
