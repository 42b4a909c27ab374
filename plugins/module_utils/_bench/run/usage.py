"""The pods' CPU readings, from which the analysis learns what one pod can serve."""

from __future__ import annotations

import re
from datetime import datetime

from ..._kube.client import Client
from ..._kube.errors import KubeError
from ..._kube.resources import Object, Resource, Selection, dig
from ..model.lines import PodUsage, RecordLine, UsageLine
from ..model.quantity import amount

_POD_METRICS = Resource("metrics.k8s.io/v1beta1", "PodMetrics", "pods", namespaced=True)
_MAX_PODS = 50
_APART_SECONDS = 5
_UNITS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}


class Usage:
    """Reads the metrics API as each stage ends, when the load has been steady for longest."""

    def __init__(self, client: Client, namespace: str, pod_selector: str) -> None:
        self._client = client
        self._selection = Selection(_POD_METRICS, namespace, labels=pod_selector)
        self._read_at = client.task.clock.now()

    def after(self, line: RecordLine) -> list[UsageLine]:
        """Take a line of the generator's. A failed reading is left out, since an HPA on other metrics needs none."""
        now = self._client.task.clock.now()
        if line["type"] not in ("stage", "load_end") or now - self._read_at < _APART_SECONDS:
            return []
        self._read_at = now
        return self.read()

    def read(self) -> list[UsageLine]:
        """The readings as of now, in one line. None if the metrics API does not answer."""
        now = self._client.task.clock.now()
        try:
            found = self._client.once("GET", self._selection.path, query=self._selection.query, seconds=2)
        except KubeError:
            return []
        pods = list(filter(_has_cpu, found.get("items") or ()))[:_MAX_PODS]
        return [{"type": "usage", "at": now, "pods": [_pod_usage(each) for each in pods]}]


def _has_cpu(metrics: Object) -> bool:
    """To the HPA a pod has no metric if it comes without containers, or if one of them lacks the resource."""
    containers = metrics.get("containers") or ()
    complete = all(dig(each, "usage", "cpu") is not None for each in containers)
    return bool(containers and complete and metrics.get("timestamp") and metrics.get("window"))


def _pod_usage(metrics: Object) -> PodUsage:
    window = re.findall(r"([\d.]+)(ms|h|m|s)", metrics["window"])
    return {
        "pod": metrics["metadata"]["name"],
        "until": datetime.fromisoformat(metrics["timestamp"]).timestamp(),
        "window_s": sum(float(number) * _UNITS[unit] for number, unit in window),
        "cpu": {each["name"]: amount(each["usage"]["cpu"]) for each in metrics["containers"]},
    }
