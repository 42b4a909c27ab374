"""Fits the wait before the load to how slowly the cluster's metrics are renewed."""

from __future__ import annotations

import math
from dataclasses import replace

from ..._task import Clock
from ..model.resolution import RESOLUTION_SECONDS, resolution_of
from .steady_state import Missing
from .usage import Usage

_READ_EVERY_SECONDS = 10
# Metrics with a longer window than this are still renewed every 30 or 60 s, which both divide it.
_MAX_PERIOD_SECONDS = 120


class MetricsPace:
    def __init__(self, usage: Usage, clock: Clock) -> None:
        self._usage = usage
        self._clock = clock
        self._read_at = -math.inf
        self._resolution: float = RESOLUTION_SECONDS

    def _longest_resolution(self) -> float:
        """The longest that the readings have shown so far, since a new pod's first window is short."""
        if self._clock.now() - self._read_at >= _READ_EVERY_SECONDS:
            self._read()
        return self._resolution

    def _read(self) -> None:
        self._read_at = self._clock.now()
        windows = [pod["window_s"] for line in self._usage.read() for pod in line["pods"]]
        self._resolution = max(self._resolution, resolution_of(windows) or 0)

    def allow_for(self, missing: Missing) -> Missing:
        """Wait longer for the autoscaler's metrics if their window is long, and say why."""
        if missing.cause != "metrics" or self._longest_resolution() <= RESOLUTION_SECONDS:
            return missing
        why = (
            f"the metrics API averages over {self._resolution:g} s, and the HPA ignores a new pod's CPU until it has "
            "been Ready for a whole window"
        )
        return replace(missing, text=f"{missing.text}; {why}", timeout=missing.timeout + self._resolution)

    def stretched(self, delay: float, period: float | None) -> float:
        """A delay that was drawn from 0 to `period`, as one that is spread over the metrics' resolution too."""
        if not (delay and period):
            return delay
        self._read()
        longest = min(self._resolution, _MAX_PERIOD_SECONDS)
        return round(delay * max(longest / period, 1), 1)
