"""A stored run as arrays, which is what the fits work on."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ..analysis.context import Context
from ..analysis.pods import Life
from ..analysis.requests import failed_in, offered_in
from ..analysis.summary import Summary
from ..analysis.timeline import Timeline
from ..model.hpa_spec import Spec
from ..model.objective import Objective
from .rules import Array


class Observed:
    """Each array has a value for each whole second of the load."""

    def __init__(self, timeline: Timeline, summary: Summary) -> None:
        self.timeline, self.summary, self.record = timeline, summary, timeline.record
        self.context = Context(timeline, Objective(**summary["objective"]))
        self.lines = self.record.load[: timeline.whole_seconds]
        self.due = self.context.breaches.due[: len(self.lines)]
        self.sent = _array(map(offered_in, self.lines))
        self.ok = _array(line["ok"] for line in self.lines)
        self.failed = _array(map(failed_in, self.lines))
        self.ready = _array(timeline.ready.at(line["at"] - 0.5) for line in self.lines)

    @property
    def id(self) -> str:
        return self.record.header["run_id"]

    @property
    def spec(self) -> Spec:
        return self.record.subject.get("hpa", {}) if self.record.subject else {}

    @cached_property
    def pods_steady(self) -> Array:
        """Whether the same pods took traffic all through the second. A proxy follows a change within two."""
        ready = self.timeline.ready
        return _array(not ready.changes(line["at"] - 3, line["at"]) for line in self.lines) * self.ready > 0

    @cached_property
    def ready_since(self) -> dict[Life, float]:
        """For a pod that was Ready when the run first saw it, the time at which it started."""
        found = {
            pod["name"]: pod.get("started_at") or 0 for pod in self.record.pods if pod.get("listed") and pod["ready"]
        }
        new = set(self.context.new_lives)
        return {
            life: life.at("ready") if life in new else found.get(life.name, life.at("ready"))
            for life in self.context.lives
        }

    def mean(self, values: Array, start: Array | float, end: Array | float) -> Array:
        """The mean of such an array between two moments. Before and after the load it is 0."""
        edges, sums = self.timeline.start + np.arange(len(values) + 1), np.append(0, values.cumsum())
        return np.asarray((np.interp(end, edges, sums) - np.interp(start, edges, sums)) / np.subtract(end, start))


def _array(values: Iterable[float]) -> Array:
    return np.fromiter(values, float)
