"""Measures many light services at once on one local cluster, each in a namespace of its own, and keeps the records.

They go to a new folder under results/. With RECORDS set to such a folder, the runs that it holds are not made again.
So a benchmark can be judged anew without a cluster.
"""

from __future__ import annotations

import contextlib
import json
import os
import random
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.module_utils._ansible import Module
from plugins.module_utils._bench.analysis.summary import Summary, summarise
from plugins.module_utils._bench.analysis.timeline import Timeline
from plugins.module_utils._bench.model.hpa_change import HpaChange, changed_spec
from plugins.module_utils._bench.model.record import Record, record_in
from plugins.module_utils._kube.client import Client
from plugins.module_utils._kube.options import Connection
from plugins.module_utils._kube.resources import HPAS, SERVICES
from plugins.module_utils._task import Task

from . import light_service
from .fresh import ROOT
from .observer import local_cluster_up

PERIOD = 3  # Of the HPA's syncs and of the metrics.
_STAGGER_SECONDS = 7
_NAME = "web"
_HPA = {
    "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": _NAME},
    "minReplicas": 1,
    "maxReplicas": 10,
}
_MEASURE = """
import json, sys
from benchmarks.side_by_side import call
from plugins.modules.hpa_measure import MODULE
sys.exit(call(MODULE, **json.loads(sys.argv[1])).get("msg"))
"""


@dataclass(frozen=True)
class Service:
    name: str
    environment: dict[str, float]  # Of light_service.py.
    cpu_limit: str
    cpu_request: str = "13m"


@dataclass(frozen=True)
class Run:
    name: str
    service: Service
    change: dict[str, Any]  # As hpa_simulate takes it. Without one, the HPA has Kubernetes' defaults.
    load: dict[str, Any]  # `stages` or `traffic`.
    objective: dict[str, Any] = field(default_factory=dict)


def call(module: Module, **options: Any) -> dict[str, Any]:
    checked = ArgumentSpecValidator(module.argument_spec).validate(options)
    if checked.error_messages:
        raise ValueError(checked.error_messages)
    return module.call(checked.validated_parameters, check_mode=False, diff=False, show=lambda line: None)


class Bench(contextlib.ExitStack):
    """Use as a context manager. Without a `kubeconfig`, it starts a cluster once a run needs one."""

    def __init__(self, name: str, kubeconfig: str = "") -> None:
        super().__init__()
        self.folder = Path(os.environ.get("RECORDS") or ROOT / "results" / time.strftime(f"{name}-%Y%m%d-%H%M%S"))
        self._kubeconfig = kubeconfig
        print(f"The records are in {self.folder}.", flush=True)

    def measure(self, runs: Sequence[Run], at_once: int) -> None:
        missing = [run for run in runs if not self._is_whole(run)]
        if missing and not self._kubeconfig:
            options = f"hpa_sync_period={PERIOD} metrics_resolution={PERIOD}"
            self._kubeconfig = self.enter_context(local_cluster_up(options))
        with ThreadPoolExecutor(at_once) as pool:
            started = []
            for run in missing:
                started.append(pool.submit(self._measure, run))
                time.sleep(_STAGGER_SECONDS)  # So that their pods do not all start at once.
            for run, each in zip(missing, started, strict=True):
                if error := each.exception():  # The other runs still count.
                    print(f"{run.name} FAILED: {error}", flush=True)

    def summary(self, run: Run) -> Summary | None:
        """None for a run that failed."""
        return summarise(Timeline(Record.read(self.folder / run.name))) if self._is_whole(run) else None

    def _is_whole(self, run: Run) -> bool:
        folder = self.folder / run.name
        end = Record.read(folder).end if record_in(folder) else None
        return end is not None and not end["error"]

    def _measure(self, run: Run) -> None:
        client = Client(Connection(kubeconfig=self._kubeconfig, use_environment=False), Task())
        namespace = f"side-{secrets.token_hex(4)}"
        shutil.rmtree(self.folder / run.name, ignore_errors=True)
        settings = {"provider": "local", "local_sync_period": PERIOD, "local_metrics_resolution": PERIOD}
        options = run.load | {
            "kubeconfig": self._kubeconfig,
            "namespace": namespace,
            "hpa": _NAME,
            "service": _NAME,
            "run_dir": str(self.folder / run.name),
            "start_delay": random.uniform(0, PERIOD),
            "ready_timeout": 180,
            "settings": settings | run.objective,
        }
        client.request("POST", "/api/v1/namespaces", client.task.deadline(60), body={"metadata": {"name": namespace}})
        try:
            for path, spec in _objects(run, namespace):
                client.request("POST", path, client.task.deadline(60), body={"metadata": {"name": _NAME}, "spec": spec})
            command = [sys.executable, "-c", _MEASURE, json.dumps(options)]
            done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, timeout=1200, check=False)
            print(f"{run.name} {'FAILED' if done.returncode else 'is measured'}.", flush=True)
        finally:
            client.request("DELETE", f"/api/v1/namespaces/{namespace}", client.task.deadline(60))


def _objects(run: Run, namespace: str) -> list[tuple[str, dict[str, Any]]]:
    """Each one's collection and spec."""
    service, labels, change = run.service, {"app": _NAME}, dict(run.change)
    request = change.pop("cpu_request", service.cpu_request)
    hpa = changed_spec(_HPA, HpaChange(**change))
    container = {
        "name": _NAME,
        "image": "localhost/scalebench/python:3",
        "command": ["python3", "-IS", "-c", Path(light_service.__file__).read_text()],
        "env": [{"name": name, "value": str(value)} for name, value in service.environment.items()],
        "resources": {"requests": {"cpu": request, "memory": "16Mi"}, "limits": {"cpu": service.cpu_limit}},
        "readinessProbe": {"tcpSocket": {"port": light_service.PORT}, "periodSeconds": 1, "failureThreshold": 30},
    }
    template = {
        "metadata": {"labels": labels},
        "spec": {"containers": [container], "automountServiceAccountToken": False},
    }
    deployment = {"replicas": hpa["minReplicas"], "selector": {"matchLabels": labels}, "template": template}
    return [
        (f"/apis/apps/v1/namespaces/{namespace}/deployments", deployment),
        (SERVICES.path(namespace), {"selector": labels, "ports": [{"port": light_service.PORT}]}),
        (HPAS.path(namespace), hpa),
    ]
