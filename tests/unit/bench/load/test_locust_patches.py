"""Each patch of Locust takes effect on the installed version."""

import ast
import importlib.metadata
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from tests.support.playbook import ROOT

CHECKS = Path(__file__).with_name("locust_checks.py")
ENGINE = ROOT / "plugins/module_utils/_bench/load/engine"


def public_names(path):
    definitions = [
        node for node in ast.parse(path.read_text()).body if isinstance(node, ast.FunctionDef | ast.ClassDef)
    ]
    return [node.name for node in definitions if not node.name.startswith("_")]


@pytest.mark.parametrize("check", [name for name in public_names(CHECKS) if name.startswith("check_")])
def test_a_patch_takes_effect(check):
    """In a process of its own, since Locust patches Python, and we patch Locust."""
    command = [sys.executable, "-m", "tests.unit.bench.load.locust_checks", check]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("file", ["locust_patches.py", "client_patches.py"])
def test_no_patch_is_left_out_of_the_checks(file):
    assert [name for name in public_names(ENGINE / file) if f"patches.{name}" not in CHECKS.read_text()] == []


def test_users_get_no_later_minor_version_than_the_one_that_is_checked():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    (allowed,) = (Requirement(line).specifier for line in lines if line.startswith("locust"))
    checked = Version(importlib.metadata.version("locust"))
    assert checked in allowed
    assert f"{checked.major}.{checked.minor + 1}.0" not in allowed
