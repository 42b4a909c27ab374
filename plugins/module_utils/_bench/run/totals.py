"""Reads the HPA's External and Object metrics, such as a queue's length, from the API that the HPA reads them from.

The HPA's own status would not do. It comes once a sync period, is divided by the replicas, and is empty at zero.
"""

from __future__ import annotations

import queue
import threading
from types import TracebackType
from typing import NamedTuple, Self
from urllib.parse import quote

from ..._errors import ScalebenchError
from ..._kube.client import Client
from ..._kube.errors import ApiError, KubeError
from ..._kube.labels import selector_text
from ..._kube.resources import dig
from ..._task import Deadline
from ..model import hpa_spec
from ..model.hpa_spec import Metric, Spec
from ..model.lines import MetricLine
from ..model.objective import Objective
from ..model.quantity import amount
from .scale_target import resource_in_any_version
from .steady_state import Missing

# Each reading may cost the metric's source a query, so only a metric with a limit is read every second.
_EVERY_SECONDS = 5
_JUDGED_EVERY_SECONDS = 1
_REQUEST_SECONDS = 3
_FIRST_READING_SECONDS = 60


class _Address(NamedTuple):
    path: str
    query: dict[str, str]


class Totals:
    """Use as a context manager. A thread reads, so that a slow source delays nothing else."""

    def __init__(self, client: Client, namespace: str, spec: Spec, objective: Objective) -> None:
        self._client, self._namespace = client, namespace
        self._metrics = hpa_spec.totals(spec)
        self._judged: str | None = None
        if objective.metric_limit is not None:
            self._judged = hpa_spec.metric_name(hpa_spec.judged_metric(spec, objective.metric))
        self._addresses: dict[str, _Address] = {}
        self._lines: queue.SimpleQueue[MetricLine] = queue.SimpleQueue()
        self._missing: Missing | None = None
        if self._judged in self._metrics:
            self._missing = Missing("metric", f"the metric {self._judged} has not been read yet")
        self._over = threading.Event()

    def __enter__(self) -> Self:
        for name, metric in self._metrics.items():
            threading.Thread(target=self._read_until_over, args=(name, metric), daemon=True).start()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, tb: TracebackType | None) -> None:
        self._over.set()

    def lines(self) -> list[MetricLine]:
        """The readings since the last call."""
        return [self._lines.get() for _ in range(self._lines.qsize())]

    def missing(self) -> Missing | None:
        """None if the objective's metric can be read. Any other is only shown, so no run waits for it."""
        return self._missing

    def _read_until_over(self, name: str, metric: Metric) -> None:
        clock = self._client.task.clock
        every = _JUDGED_EVERY_SECONDS if name == self._judged else _EVERY_SECONDS
        while not self._over.is_set():
            began, missing = clock.now(), None
            try:
                value = self._read(name, metric)
                self._lines.put({"type": "metric", "at": round(clock.now(), 4), "name": name, "value": value})
            except ScalebenchError as error:
                missing = _unreadable(name, error)
            if name == self._judged:
                self._missing = missing
            self._over.wait(max(began + every - clock.now(), 0))

    def _read(self, name: str, metric: Metric) -> float:
        """The sum of the answer's series, as the HPA takes it."""
        if name not in self._addresses:
            self._addresses[name] = self._address(metric, self._client.task.deadline(_REQUEST_SECONDS))
        path, query = self._addresses[name]
        items = self._client.once("GET", path, query=query, seconds=_REQUEST_SECONDS).get("items")
        if not items:
            raise KubeError("it has no value")
        return sum(amount(each["value"]) for each in items)

    def _address(self, metric: Metric, deadline: Deadline) -> _Address:
        details = hpa_spec.details(metric)
        name = quote(details["metric"]["name"], safe="")
        selector = selector_text(dig(details, "metric", "selector", default={}))
        if metric["type"] == "External":
            path = f"/apis/external.metrics.k8s.io/v1beta1/namespaces/{self._namespace}/{name}"
            return _Address(path, {"labelSelector": selector} if selector else {})
        version = self._client.once("GET", "/apis/custom.metrics.k8s.io")["preferredVersion"]["groupVersion"]
        path = f"/apis/{version}/namespaces/{self._namespace}/{self._described(details, deadline)}/{name}"
        return _Address(path, {"metricLabelSelector": selector} if selector else {})

    def _described(self, details: Metric, deadline: Deadline) -> str:
        """Such as `ingresses.networking.k8s.io/shop`."""
        described = details["describedObject"]
        if described["kind"] == "Namespace":
            return "metrics"
        resource = resource_in_any_version(
            self._client, described.get("apiVersion") or "v1", described["kind"], deadline
        )
        group = resource.api_version.rpartition("/")[0]
        return f"{resource.plural}{f'.{group}' if group else ''}/{quote(described['name'], safe='')}"


def _unreadable(name: str, error: ScalebenchError) -> Missing:
    """An adapter's own message is left out, since it may quote the address of its source with a password."""
    text = f"the objective's metric {name} cannot be read"
    if not isinstance(error, ApiError):
        return Missing("metric", f"{text} ({error})", _FIRST_READING_SECONDS)
    if error.code == 403:
        return Missing("metric", f"{text} ({error})", 0, "The role in rbac/hpa-metrics.yml allows that.")
    return Missing("metric", f"{text} (its API answers {error.code})", _FIRST_READING_SECONDS)
