"""The steady state of a service that already runs, which may have other traffic and be above its minimum."""

from __future__ import annotations

import math

from ..._task import Clock
from ..model.hpa_spec import bounds, stabilization_window
from .autoscalers.base import Autoscaler
from .steady_state import Missing
from .view import View

# After a load has ended, the first new reading may lie wholly within it, and the second partly.
_FRESH_READINGS = 3
# Readings that do not change cannot be counted. This covers a sync period and a scrape of a minute, as on AKS.
_READING_SECONDS = 90


class FoundState:
    """Reached when the replicas are those that the autoscaler's reading calls for.

    Above the minimum, the reading may still show an earlier load. So the replicas must outlast a few new readings.
    Replicas that outlast the stabilization window are steady whatever the reading: other traffic or the
    autoscaler's own rules hold them there.
    """

    def __init__(self, autoscaler: Autoscaler, clock: Clock) -> None:
        self._autoscaler = autoscaler
        self._clock = clock
        self._replicas: int | None = None
        self._since = 0.0  # When the replicas were first seen at that number.
        self._reading: object = None
        self._new_readings = 0

    def steady_replicas(self, view: View) -> int:
        """Asked at each pass of the wait, so it also follows the replicas and the readings."""
        reading = self._autoscaler.reading(view)
        if view.wanted_replicas != self._replicas:
            self._replicas, self._since, self._new_readings = view.wanted_replicas, self._clock.now(), 0
        elif reading.values != self._reading:
            self._new_readings += 1
        self._reading = reading.values
        return max(view.wanted_replicas, 1) if reading.replicas else 0

    def waits_for(self, view: View) -> Missing | None:
        if not self._autoscaler.reading(view).replicas:  # It has no work, and is on its way to zero.
            return self._autoscaler.waits_for(view)
        return self._autoscaler.missing_metrics(view) or _leaving_pods(view) or self._unsettled(view)

    def _unsettled(self, view: View) -> Missing | None:
        spec, replicas = self._autoscaler.hpa_spec, view.wanted_replicas
        called_for = self._autoscaler.reading(view).replicas
        held = self._clock.now() - self._since
        if called_for != replicas:
            left = stabilization_window(spec, up=called_for > replicas) + _READING_SECONDS - held
            if left <= 0:
                return None
            text = (
                f"it has {replicas} replicas, and the autoscaler's reading calls for {called_for}. If they stay for "
                f"{math.ceil(left / 30) * 30} s more, the load starts from there"
            )
            return Missing("replicas", text)
        if replicas <= bounds(spec)[0] or self._new_readings >= _FRESH_READINGS or held >= _READING_SECONDS:
            return None
        seen = f"{self._new_readings} of {_FRESH_READINGS}"
        return Missing("readings", f"its {replicas} replicas are above the minimum, and have held for {seen} readings")


def _leaving_pods(view: View) -> Missing | None:
    """Such as those of a rollout, or of the last scale-down."""
    if len(view.live_pods) <= view.wanted_replicas:
        return None
    return Missing("replicas", f"it has {len(view.live_pods)} pods, and wants {view.wanted_replicas}")
