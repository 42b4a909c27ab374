"""Each contract of import-linter in pyproject.toml can fail."""

import itertools
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.playbook import ROOT

UTILS = "plugins.module_utils"
ENGINE = f"{UTILS}._bench.load.engine"
PIPELINE = ["steps", "plan", "output", "compare", "analysis", "run", "load", "workload", "model"]
# For each contract, packages and what they may not import.
BREACHES = {
    "The plugins build on module_utils": [(f"{UTILS}._kube", "plugins.plugin_utils._events")],
    "The benchmark builds on the jobs, and the jobs on _google and _kube": [
        (f"{UTILS}._google", f"{UTILS}._local"),
        (f"{UTILS}._google", f"{UTILS}._bench"),
        (f"{UTILS}._kube", f"{UTILS}._google"),
        (f"{UTILS}._jobs", f"{UTILS}._bench"),
        (f"{UTILS}._gpu", f"{UTILS}._eviction"),
        (f"{UTILS}._bench.steps", f"{UTILS}._ansible"),
    ],
    "The benchmark is a pipeline": [
        (f"{UTILS}._bench.{lower}", f"{UTILS}._bench.{higher}") for higher, lower in itertools.pairwise(PIPELINE)
    ],
    "A load worker needs only the engine, the model and small helpers": [
        (ENGINE, "yaml"),
        (ENGINE, "kubernetes"),
        (ENGINE, f"{UTILS}._bench.load.remote"),
        (ENGINE, f"{UTILS}._bench.workload"),
    ],
    "Of module_utils, only _ansible imports Ansible": [(f"{UTILS}._bench.plan", "ansible")],
    "Only the engine imports Locust": [(f"{UTILS}._bench.run", "locust"), (f"{UTILS}._bench.load", "gevent")],
    "Only the statistics import SciPy": [(f"{UTILS}._bench.analysis", "scipy")],
    "Nothing imports plotly, whose script the pages embed": [(f"{UTILS}._bench.output", "plotly")],
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """By contract, what import-linter says of a copy with all the breaches, each inside a function."""
    directory = tmp_path_factory.mktemp("rules")
    shutil.copytree(ROOT / "plugins", directory / "plugins", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", directory)
    for package, imported in itertools.chain(*BREACHES.values()):
        with (directory / package.replace(".", "/") / "breach.py").open("a") as file:
            file.write(f"def late():\n    import {imported}\n")
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=directory, env={"COLUMNS": "500"}, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1, done.stdout + done.stderr
    _, *parts = re.split(r"^(\w.*)\n-{5,}$", done.stdout, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize(
    "contract",
    [
        each["name"]
        for each in tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    ],
)
def test_a_breach_is_reported(report, contract):
    for package, imported in BREACHES[contract]:
        assert f"{package}.breach -> {imported} " in report[contract]
