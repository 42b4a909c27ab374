"""Runs the project's playbooks as a user does, and reads what they leave."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from .fresh import ROOT

ANSIBLE_PLAYBOOK = str(Path(sys.executable).with_name("ansible-playbook"))


def command_for(playbook: str, settings: dict[str, Any]) -> list[str]:
    return [ANSIBLE_PLAYBOOK, playbook, "-e", json.dumps(settings)]


def run_bench(settings: dict[str, Any], timeout: float = 1800) -> None:
    """Run hpa_bench.yml without showing its output. If it fails, exit with the end of that output."""
    command = command_for("hpa_bench.yml", settings)
    done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout)
    if done.returncode:
        sys.exit(done.stdout[-3000:] + done.stderr)


def read_summaries(results: Path) -> list[dict[str, Any]]:
    """The summary of each run under that folder, in the order of the runs' names."""
    return [json.loads(path.read_bytes()) for path in sorted(results.rglob("summary.json"))]
