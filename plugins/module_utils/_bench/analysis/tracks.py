"""A run's values over time, as a chart draws them. What was out of sight is None."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from ..._kube.resources import dig
from ..model.latency import percentile
from ..model.record import Line
from . import autoscaler
from .curve import Curve
from .timeline import Timeline

_FINEST = 5  # States a second, in a short run.
_Fold = Callable[[list[float]], float]


@dataclass(frozen=True)
class Track:
    first_s: float
    step_s: float
    values: list[float | None]

    @property
    def peak(self) -> float:
        return max(filter(None, self.values), default=0)


class Tracks:
    """A long run has several seconds to a point, which then shows the worst of them, or for a rate their mean."""

    def __init__(self, timeline: Timeline, points: int) -> None:
        self._timeline = timeline
        self._seconds = int(timeline.end - timeline.start + 1e-3)
        self.step_s = max(math.ceil(self._seconds / points), 1)
        self._per_second = min(max(points // (self._seconds + 1), 1), _FINEST)

    def _track(self, first_s: float, values: list[float | None], fold: _Fold) -> Track:
        groups = (values[index : index + self.step_s] for index in range(0, len(values), self.step_s))
        known = ([value for value in group if value is not None] for group in groups)
        return Track(first_s, self.step_s, [round(fold(each), 2) if each else None for each in known])

    def _of_load(self, value: Callable[[Line], float | None], fold: _Fold) -> Track:
        """Each second's value stands in its middle. A last part of a second would look like a drop in the rates."""
        return self._track(0.5, [value(line) for line in self._timeline.record["load"][: self._seconds]], fold)

    def _of_state(self, source: str, value: Callable[[float], float | None], fold: _Fold = max) -> Track:
        timeline = self._timeline
        moments = (timeline.start + index / self._per_second for index in range(self._seconds * self._per_second + 1))
        track = self._track(0, [None if timeline.blind(source, at, at) else value(at) for at in moments], fold)
        return replace(track, step_s=track.step_s / self._per_second)

    def offered(self) -> Track:
        return self._of_load(lambda line: line["sent"] + line["unsent"], statistics.fmean)

    def served(self) -> Track:
        return self._of_load(lambda line: line["ok"], statistics.fmean)

    def failed(self) -> Track:
        return self._of_load(lambda line: sum(line["failed"].values()), statistics.fmean)

    def latency(self, percent: float) -> Track:
        return self._of_load(lambda line: percentile(line["latency"], percent), max)

    def wanted(self) -> Track:
        return self._of_state("target", self._timeline.wanted.at)

    def ready(self) -> Track:
        return self._of_state("pod", self._timeline.ready.at, min)

    def pending(self) -> Track:
        pending = self._timeline.count("pod", lambda pod: pod["phase"] == "Pending" and not pod["terminating"])
        return self._of_state("pod", pending.at)

    def demand(self, needs: Iterable[Line]) -> Track:
        curve = Curve((round(need["at_s"]), need["pods"]) for need in needs)
        return self._track(0, [curve.at(second) for second in range(self._seconds + 1)], max)

    def nodes(self, counts: Callable[[Line], bool]) -> Track:
        return self._of_state("node", self._timeline.count("node", counts).at)

    def cpu(self) -> Track:
        """The HPA's reading of CPU, in percent of the request."""

        def reading(line: Line) -> float:
            found = (each["resource"] for each in line["metrics"] if dig(each, "resource", "name") == "cpu")
            return next((dig(each, "current", "averageUtilization", default=math.nan) for each in found), math.nan)

        return self._of_readings((line["at"], reading(line)) for line in self._timeline.record["hpa"])

    def of_target(self) -> Track:
        """The HPA's highest reading, in percent of its target."""
        ratios = dict(autoscaler.readings(self._timeline))
        return self._of_readings(
            (line["at"], ratios.get(line["at"], math.nan) * 100) for line in self._timeline.record["hpa"]
        )

    def _of_readings(self, readings: Iterable[tuple[float, float]]) -> Track:
        curve = Curve([(-1, math.nan), *readings])
        return self._of_state("hpa", lambda at: None if math.isnan(value := curve.at(at)) else value)
