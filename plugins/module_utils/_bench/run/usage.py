"""The pods' CPU readings, from which the analysis learns what one pod can serve."""

from __future__ import annotations

import re
from datetime import datetime

from ..._kube.client import Client
from ..._kube.errors import KubeError
from ..._kube.resources import Object, Resource, Selection
from ..model.quantity import amount
from ..model.record import Line

_POD_METRICS = Resource("metrics.k8s.io/v1beta1", "PodMetrics", "pods", namespaced=True)
_MAX_PODS = 50
_APART_SECONDS = 5
_UNITS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}


class Usage:
    """Read as each stage ends, when the load has been steady for longest."""

    def __init__(self, client: Client, pods: Selection) -> None:
        self._client = client
        self._selection = Selection(_POD_METRICS, pods.namespace, labels=pods.labels)
        self._read_at = client.task.clock.now()

    def after(self, line: Line) -> list[Line]:
        """Take a line of the generator's. An HPA on other metrics needs no metrics API, so a failure is none."""
        now = self._client.task.clock.now()
        if line["type"] not in ("stage", "load_end") or now - self._read_at < _APART_SECONDS:
            return []
        self._read_at = now
        try:
            found = self._client.once("GET", self._selection.path, query=self._selection.query, seconds=2)
        except KubeError:
            return []
        return [{"type": "usage", "at": now, "pods": [_reading(each) for each in (found["items"] or ())[:_MAX_PODS]]}]


def _reading(metrics: Object) -> Line:
    window = re.findall(r"([\d.]+)(ms|h|m|s)", metrics["window"])
    return {
        "pod": metrics["metadata"]["name"],
        "until": datetime.fromisoformat(metrics["timestamp"]).timestamp(),
        "window_s": sum(float(number) * _UNITS[unit] for number, unit in window),
        "cpu": {each["name"]: amount(each["usage"].get("cpu", 0)) for each in metrics["containers"]},
    }
