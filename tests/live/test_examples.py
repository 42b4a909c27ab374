"""The tutorial's gate: its chart, requests, traffic and thresholds, with the hour played in ten seconds."""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.playbook import ROOT
from tests.support.series import cycle, keep


def test_the_gate_deploys_the_chart_and_gives_a_verdict(cluster, api, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    keep(tmp_path / "results/main", cycle())
    traffic = yaml.safe_load((ROOT / "examples/traffic.yml").read_text())["hpa_bench_traffic"]
    settings = {
        "hpa_bench_provider": "existing",
        "hpa_bench_kubeconfig": cluster["kubeconfig"],
        "hpa_bench_traffic": traffic | {"speed": 360},
    }
    files = (f"-e@examples/{name}.yml" for name in ("chart", "traffic", "gate"))
    done = subprocess.run(
        ["examples/ci/gate.sh", *files, "-e", json.dumps(settings)],
        cwd=tmp_path,
        env=os.environ
        | {"ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=400,
    )

    verdict = json.loads((tmp_path / "results/verdict.json").read_text())
    assert done.returncode == 0 or "was too busy" in verdict["reasons"][0], done.stdout + done.stderr
    assert done.stdout.splitlines()[-1] == f"Verdict: {verdict['verdict']}. The results are in {verdict['run_dir']}"
    summary = json.loads(Path(verdict["run_dir"], "summary.json").read_text())
    assert {name: (each["ok"] > 0, each["failed"]) for name, each in summary["endpoints"].items()} == {
        "search": (True, 0),
        "checkout": (True, 0),
    }
    assert "| checkout |" in (tmp_path / "results/summary.md").read_text()
    assert "shop-bench" not in {each["metadata"]["name"] for each in api("GET", "/api/v1/namespaces")["items"]}
