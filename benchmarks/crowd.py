"""A real API server without controllers, in which we play nodes and pods, and `hpa_measure` to watch it."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plugins.module_utils._kube.client import Client
from plugins.module_utils._kube.options import Connection
from plugins.module_utils._kube.resources import HPAS, NODES, PODS, Object
from plugins.module_utils._task import Task

from .drain_scene import control_plane
from .fresh import ROOT
from .server import on_core

_MERGE = "application/merge-patch+json"
_STAMP = "2026-01-01T00:00:00Z"
_CONTAINER = {
    "name": "web",
    "image": "example.com/shop/web:1",
    "env": [{"name": f"SETTING_{number}", "value": "x" * 30} for number in range(10)],
    "ports": [{"containerPort": 8080}],
    "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}},
    "readinessProbe": {"httpGet": {"path": "/", "port": 8080}},
}
_MEASURE = """
import json, sys
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from plugins.modules.hpa_measure import MODULE
params = ArgumentSpecValidator(MODULE.argument_spec).validate(json.loads(sys.argv[1])).validated_parameters
result = MODULE.call(params, check_mode=False, diff=False, show=lambda line: print(line, flush=True))
sys.exit(result.get("msg"))
"""


def _conditions(*kinds: str) -> list[Object]:
    return [{"type": kind, "status": "True", "lastTransitionTime": _STAMP} for kind in kinds]


@dataclass
class Crowd:
    """A namespace with a Deployment in its steady state of one pod, and an HPA that has metrics."""

    client: Client
    kubeconfig: Path
    namespace: str

    def __post_init__(self) -> None:
        post, metadata, labels = self._post, {"metadata": {"name": "web"}}, {"app": "web"}
        post("/api/v1/namespaces", {"metadata": {"name": self.namespace}})
        post(f"/api/v1/namespaces/{self.namespace}/serviceaccounts", {"metadata": {"name": "default"}})
        template = {"metadata": {"labels": labels}, "spec": {"containers": [_CONTAINER]}}
        spec: Object = {"selector": {"matchLabels": labels}, "template": template}
        post(f"/apis/apps/v1/namespaces/{self.namespace}/deployments", metadata | {"spec": spec})
        spec = {"maxReplicas": 5000, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
        post(HPAS.path(self.namespace), metadata | {"spec": spec})
        metric = {"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": 1}}}
        status = {"desiredReplicas": 1, "currentMetrics": [metric], "conditions": _conditions("ScalingActive")}
        self._status(HPAS.path(self.namespace, "web"), status)
        self.start_pod("first", "node-0")

    def _post(self, path: str, body: Object) -> None:
        self.client.send("POST", path, body=body)

    def _status(self, path: str, status: Object) -> None:
        self.client.send("PATCH", f"{path}/status", body={"status": status}, content_type=_MERGE)

    def add_node(self, name: str) -> None:
        images = [{"names": [f"example.com/image-{n}@sha256:{n:064d}"], "sizeBytes": 10**8} for n in range(30)]
        status = {"conditions": _conditions("Ready"), "allocatable": {"cpu": "2"}, "images": images}
        self._post(NODES.path(), {"metadata": {"name": name}, "status": status})

    def beat(self, node: str) -> None:
        """As a kubelet's report in which nothing has changed."""
        (ready,) = _conditions("Ready")
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        self._status(NODES.path(name=node), {"conditions": [ready | {"lastHeartbeatTime": now}]})

    def start_pod(self, name: str, node: str) -> float:
        """It is created, scheduled and made Ready. Returns when the server had confirmed the last."""
        path = PODS.path(self.namespace, name)
        metadata = {"name": name, "labels": {"app": "web"}}
        self._post(PODS.path(self.namespace), {"metadata": metadata, "spec": {"containers": [_CONTAINER]}})
        self._post(f"{path}/binding", {"metadata": {"name": name}, "target": {"kind": "Node", "name": node}})
        running = {"name": "web", "image": _CONTAINER["image"], "ready": True, "state": {"running": {}}}
        conditions = _conditions("PodScheduled", "Initialized", "ContainersReady", "Ready")
        self._status(path, {"phase": "Running", "conditions": conditions, "containerStatuses": [running]})
        return time.time()

    def delete_pod(self, name: str) -> None:
        self.client.send("DELETE", PODS.path(self.namespace, name), body={"gracePeriodSeconds": 0})

    @contextlib.contextmanager
    def measured(self, core: int, **options: Any) -> Iterator[subprocess.Popen[str]]:
        """From when the load is about to start. The process is waited for at the end."""
        params = {"kubeconfig": str(self.kubeconfig), "namespace": self.namespace, "hpa": "web", **options}
        command = [sys.executable, "-c", _MEASURE, json.dumps(params, default=str)]
        with on_core(core):
            process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
        with process:
            try:
                if not any("Sending load" in line for line in process.stdout or ()):
                    raise RuntimeError("The measurement did not reach its load.")
                yield process
                process.communicate(timeout=120)
            finally:
                process.kill()


@contextlib.contextmanager
def api_server() -> Iterator[tuple[Client, Path, list[int]]]:
    """Gives a client, a kubeconfig and two cores. The server and the caller stay on the second."""
    cores = sorted(os.sched_getaffinity(0))[:2]
    with on_core(cores[1]), control_plane() as plane:
        plane._kill("kube-controller-manager")
        yield (
            Client(Connection(kubeconfig=str(plane.kubeconfig), use_environment=False), Task()),
            plane.kubeconfig,
            cores,
        )
