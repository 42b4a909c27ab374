"""Turns the kubelets' cumulative readings into rates, by the rules of metrics-server."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

# ("", node, "") for a node, (namespace, pod, container) for a container.
Key = tuple[str, str, str]
# A new container's start counts as a reading of zero, but not over a window too short to be trusted.
SHORTEST_FIRST_WINDOW = 10

_SAMPLE = re.compile(r"^(node|container)_(\w+)(?:\{(.*)\})? (\S+)(?: (\d+))?$", re.MULTILINE)
_LABEL = re.compile(r'(\w+)="([^"]*)"')


@dataclass(frozen=True)
class Reading:
    at: float
    cpu_seconds: float
    memory_bytes: int
    started: float = 0


@dataclass(frozen=True)
class Usage:
    at: float
    window: float
    cores: float
    memory_bytes: int


def parse(text: str, node: str) -> dict[Key, Reading]:
    """Read a kubelet's /metrics/resource. A pod with a container whose figure is missing is left out whole."""
    values: dict[Key, dict[str, float]] = defaultdict(dict)
    for kind, metric, labels, value, milliseconds in _SAMPLE.findall(text):
        label = dict(_LABEL.findall(labels))
        key = ("", node, "") if kind == "node" else (label["namespace"], label["pod"], label["container"])
        values[key][metric] = float(value)
        if metric == "cpu_usage_seconds_total" and milliseconds:
            values[key]["at"] = int(milliseconds) / 1000
    readings = {
        key: Reading(
            at=found.get("at", 0),
            cpu_seconds=found.get("cpu_usage_seconds_total", 0),
            memory_bytes=int(found.get("memory_working_set_bytes", 0)),
            started=found.get("start_time_seconds", 0),
        )
        for key, found in values.items()
    }
    partial = {key[:2] for key, each in readings.items() if not (each.at and each.cpu_seconds and each.memory_bytes)}
    return {key: reading for key, reading in readings.items() if key[:2] not in partial}


class History:
    """The last two readings of everything."""

    def __init__(self, resolution: float) -> None:
        self._resolution = resolution
        self._pairs: dict[Key, tuple[Reading | None, Reading]] = {}

    def store(self, batch: Mapping[Key, Reading]) -> None:
        self._pairs = {key: (self._earlier(key, reading), reading) for key, reading in batch.items()}

    def _earlier(self, key: Key, new: Reading) -> Reading | None:
        if SHORTEST_FIRST_WINDOW <= new.at - new.started < self._resolution:
            return Reading(new.started, 0, new.memory_bytes, new.started)
        if key not in self._pairs:
            return None
        previous, last = self._pairs[key]
        if new.started >= last.at:  # The container has restarted.
            return None
        return next((each for each in (last, previous) if each and each.at < new.at), None)

    def usage(self) -> dict[tuple[str, str], dict[str, Usage]]:
        """By namespace and name, then by container. A pod shows once each of its containers has a rate."""
        found: dict[tuple[str, str], dict[str, Usage]] = defaultdict(dict)
        partial = set()
        for (namespace, name, container), (earlier, last) in self._pairs.items():
            if earlier and earlier.cpu_seconds <= last.cpu_seconds:
                window = last.at - earlier.at
                cores = (last.cpu_seconds - earlier.cpu_seconds) / window
                found[namespace, name][container] = Usage(last.at, window, cores, last.memory_bytes)
            else:
                partial.add((namespace, name))
        return {key: containers for key, containers in found.items() if key not in partial}
