"""What a starting cluster still waits for. Each question is asked once; the caller repeats it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from .._kube.client import Client
from .._kube.errors import KubeError
from .._kube.resources import NODES, Object, condition, dig, is_true
from .addons import METRICS_API

_SECONDS = 5


def node_obstacle(name: str, node: Object | None, booted: float) -> str | None:
    if node is None:
        return f"{name} has not registered"
    ready = condition(node, "Ready")
    # A node that is made again finds the status that its predecessor left.
    if ready and datetime.fromisoformat(ready["lastHeartbeatTime"]).timestamp() < int(booted):
        return f"{name} has not reported"
    if ready.get("status") != "True":
        return f"{name} is not Ready: {ready.get('message', 'no status yet')}"
    for taint in dig(node, "spec", "taints", default=()):
        if taint["key"] in ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"):
            return f"{name} is still tainted {taint['key']}"
    return None


@dataclass(frozen=True)
class Readiness:
    client: Client

    def api(self) -> str | None:
        try:
            self.client.send("GET", "/readyz", seconds=_SECONDS)
        except KubeError as error:
            return str(error).partition("\n")[0][:200]
        return None

    def nodes(self, booted: Mapping[str, float]) -> str | None:
        """`booted` says when each node was made, in seconds since the epoch."""
        try:
            nodes = {node["metadata"]["name"]: node for node in self._get(NODES.path())["items"]}
        except KubeError as error:
            return str(error)
        return next(filter(None, (node_obstacle(name, nodes.get(name), at) for name, at in booted.items())), None)

    def cluster(self, booted: Mapping[str, float]) -> str | None:
        if obstacle := self.nodes(booted):
            return obstacle
        try:
            self._get("/api/v1/namespaces/default/serviceaccounts/default")
            self._get("/api/v1/namespaces/default/configmaps/kube-root-ca.crt")
            metrics = self._get(f"/apis/apiregistration.k8s.io/v1/apiservices/{METRICS_API}")
        except KubeError as error:
            return str(error)
        if not is_true(metrics, "Available"):
            return f"the metrics API is not available: {condition(metrics, 'Available').get('message')}"
        return None

    def _get(self, path: str) -> Object:
        return self.client.once("GET", path, seconds=_SECONDS)
