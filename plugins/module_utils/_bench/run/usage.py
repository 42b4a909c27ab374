"""The pods' CPU readings, from which the analysis learns what one pod can serve."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from datetime import datetime

from ..._kube.client import Client
from ..._kube.errors import KubeError
from ..._kube.resources import Object, Resource, Selection, dig
from ..model.lines import PodUsage, RecordLine, UsageLine
from ..model.quantity import amount

_POD_METRICS = Resource("metrics.k8s.io/v1beta1", "PodMetrics", "pods", namespaced=True)
_MAX_PODS = 50
# The readings are spread over the load. They and the watches together stay under a tenth of the requests of a poller.
_READINGS = 20
_MIN_INTERVAL_SECONDS = 5
_MAX_INTERVAL_SECONDS = 60
_UNITS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}


class Usage:
    """Reads the metrics API as the load begins, at regular times, and as each long stage ends."""

    def __init__(self, client: Client, namespace: str, pod_selector: str, load_seconds: float) -> None:
        """`load_seconds` is 0 if a locustfile's own shape decides it."""
        self._client = client
        self._selection = Selection(_POD_METRICS, namespace, labels=pod_selector)
        spread = (load_seconds or math.inf) / _READINGS
        self._interval = min(max(spread, _MIN_INTERVAL_SECONDS), _MAX_INTERVAL_SECONDS)
        self._read_at = self._stage_began = -math.inf

    def after(self, lines: Iterable[RecordLine]) -> list[UsageLine]:
        """Take the generator's latest lines, and read if it is time."""
        now = self._client.task.clock.now()
        due = False
        for line in lines:
            if line["type"] in ("stage", "load_end"):
                # A curve may be made of many short stages.
                was_long = now - self._stage_began >= self._interval - 1
                due |= was_long and now - self._read_at > 1
                self._stage_began = now
            elif line["type"] == "load":
                due |= now - self._read_at >= self._interval
        if not due:
            return []
        self._read_at = now
        return self.read()

    def read(self) -> list[UsageLine]:
        """A failed reading is left out, since an HPA on other metrics needs none."""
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
