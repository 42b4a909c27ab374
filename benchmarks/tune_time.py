"""The cluster time that `make tune` takes, against that of a sweep under the same load."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
SWEEP_RUNS = 6 * 4
LIMIT = 1 / 5


def run() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"hpa_bench_results_dir": scratch, "hpa_bench_run_id": "t", "hpa_bench_cluster_name": "tune-time"}
        playbook = str(Path(sys.executable).with_name("ansible-playbook"))
        command = [playbook, "hpa_tune.yml", "-e", "@examples/tune.yml", "-e", json.dumps(settings)]
        subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, check=True)
        answer = json.loads(Path(scratch, "t/tune.json").read_bytes())
    seconds = [each["seconds"] for each in answer["runs"]]
    sweep = SWEEP_RUNS * statistics.mean(seconds)
    share = answer["cluster_seconds"] / sweep
    print(f"The outcome is {answer['outcome']}, with a measured saving of {answer['measured_saving']}.")
    print(f"Its runs took {', '.join(f'{each:.0f}' for each in seconds)} s.")
    print(f"With fitting and searching that is {answer['cluster_seconds']:.0f} s.")
    print(f"{SWEEP_RUNS} runs of their mean length take {sweep:.0f} s, so the answer takes {share:.1%} of a sweep.")
    return bool(answer["outcome"] == "proven" and share <= LIMIT)
