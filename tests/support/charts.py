"""The real helm and kustomize, which are installed as the product installs them."""

import subprocess

from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload import programs
from ansible_collections.scalebench.kube.plugins.module_utils._local.wait import Waiter
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task
from ansible_collections.scalebench.kube.plugins.modules import _render

from tests.support.modules import call
from tests.support.playbook import ROOT


def helm(*args):
    subprocess.run([programs.find("helm", Waiter(Task(), 600)), *args], check=True, capture_output=True, timeout=60)


def write(folder, files):
    """`files` has the text of each, by its path."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def rendered(source, values, namespace="fib", **options):
    chart = {"source": str(source), "version": None, "repository": None, "release": "bench", "namespace": namespace}
    return call(_render.MODULE, chart=chart | {"values": values}, **options)


def example_objects():
    return rendered(ROOT / "examples/chart", {"autoscaling": {"enabled": True}})["objects"]
