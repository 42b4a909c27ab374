"""The resolution of the metrics that a run's autoscaler read."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..model.lines import HpaLine
from ..model.record import Record
from ..model.resolution import RESOLUTION_SECONDS, resolution_of

# The metrics API and the kubelet give whole seconds.
_SLACK_SECONDS = 2
_MIN_INTERVALS = 4
_MIN_REGULAR_SHARE = 2 / 3
_MAX_INTERVAL_SECONDS = 300


def find_resolution(record: Record, sync_period: float, *, only_pod_resources: bool) -> float:
    """In seconds. `only_pod_resources` says that all the autoscaler's metrics come from the metrics API."""
    if stated := record.header["settings"].get("local_metrics_resolution"):
        return float(stated)
    by_windows = resolution_of(list(_windows(record)))
    if by_windows and only_pod_resources:
        return by_windows
    return _by_changes(record.hpas, sync_period) or RESOLUTION_SECONDS


def _windows(record: Record) -> Iterator[float]:
    """Of each distinct reading. A pod's first reading is left out, since its window is only the pod's age."""
    started = {pod["name"]: at for pod in record.pods if (at := pod.get("started_at"))}
    readings = {(each["pod"], each["until"]): each["window_s"] for line in record.usage for each in line["pods"]}
    for (pod, until), window in readings.items():
        if abs(until - window - started.get(pod, 0)) > _SLACK_SECONDS:
            yield window


def _by_changes(lines: Sequence[HpaLine], sync_period: float) -> float | None:
    """The time between changes of the autoscaler's readings, if they come regularly and less often than its syncs."""
    changes = [after["at"] for before, after in pairwise(lines) if after["metrics"] != before["metrics"]]
    intervals = [after - before for before, after in pairwise(changes)]
    if len(intervals) < _MIN_INTERVALS:
        return None
    median = statistics.median(intervals)
    regular = sum(abs(interval - median) <= sync_period + 1 for interval in intervals)
    if regular < len(intervals) * _MIN_REGULAR_SHARE or not 1.5 * sync_period < median <= _MAX_INTERVAL_SECONDS:
        return None
    return resolution_of([median])
