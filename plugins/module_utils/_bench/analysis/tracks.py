"""A run's values over time, as a chart draws them. A value in a watch gap is None."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from ..model.latency import percentile
from ..model.lines import LoadLine, NodeLine, Source
from .autoscaler import Autoscaler
from .curve import Curve
from .overall import Demand
from .requests import failed_in, offered_in
from .timeline import Timeline, count

_MAX_STATES_A_SECOND = 5
# Makes one point of several values.
_Fold = Callable[[list[float]], float]


@dataclass(frozen=True)
class Track:
    """Evenly spaced values."""

    first_s: float
    step_s: float
    values: list[float | None]

    @property
    def peak(self) -> float:
        return max(filter(None, self.values), default=0)


class Tracks:
    """Makes tracks of about `points` values at most.

    A long run has several seconds to a point, which then shows the worst of them, or for a rate their mean.
    """

    def __init__(self, timeline: Timeline, points: int) -> None:
        self._timeline, self._record = timeline, timeline.record
        self._seconds = timeline.whole_seconds
        self.step_s = max(math.ceil(self._seconds / points), 1)
        self._states_a_second = min(max(points // (self._seconds + 1), 1), _MAX_STATES_A_SECOND)

    def offered(self) -> Track:
        return self._of_load(offered_in, statistics.fmean)

    def served(self) -> Track:
        return self._of_load(lambda line: line["ok"], statistics.fmean)

    def failed(self) -> Track:
        return self._of_load(failed_in, statistics.fmean)

    def latency(self, percent: float) -> Track:
        return self._of_load(lambda line: percentile(line["latency"], percent), max)

    def wanted(self) -> Track:
        return self._of_state("target", self._timeline.wanted.at)

    def ready(self) -> Track:
        return self._of_state("pod", self._timeline.ready.at, min)

    def pending(self) -> Track:
        return self._of_state("pod", self._timeline.pending.at)

    def demand(self, points: Iterable[Demand]) -> Track:
        curve = Curve((round(point["at_s"]), point["pods"]) for point in points)
        return self._track(0, [curve.at(second) for second in range(self._seconds + 1)], max)

    def nodes(self, condition: Callable[[NodeLine], bool]) -> Track:
        return self._of_state("node", count(self._record.nodes, condition).at)

    def cpu(self) -> Track:
        """The autoscaler's reading of CPU, in percent of the request."""
        return self._of_readings({line["at"]: Autoscaler.cpu_utilization(line) for line in self._record.hpas})

    def of_target(self) -> Track:
        """The autoscaler's highest reading, in percent of its target."""
        percents = {at: ratio * 100 for at, ratio in Autoscaler(self._timeline).readings}
        return self._of_readings({line["at"]: percents.get(line["at"]) for line in self._record.hpas})

    def metric(self, readings: Iterable[tuple[float, float]]) -> Track:
        return self._of_readings(dict(readings))

    def _track(self, first_s: float, values: list[float | None], fold: _Fold) -> Track:
        points: list[float | None] = []
        for index in range(0, len(values), self.step_s):
            known = [value for value in values[index : index + self.step_s] if value is not None]
            points.append(round(fold(known), 2) if known else None)
        return Track(first_s, self.step_s, points)

    def _of_load(self, value: Callable[[LoadLine], float | None], fold: _Fold) -> Track:
        """A value for each whole second, at its middle. A last part of a second would look like a drop in the rates."""
        return self._track(0.5, [value(line) for line in self._record.load[: self._seconds]], fold)

    def _of_state(self, source: Source, value: Callable[[float], float | None], fold: _Fold = max) -> Track:
        timeline, rate = self._timeline, self._states_a_second
        moments = (timeline.start + index / rate for index in range(self._seconds * rate + 1))
        values = [None if timeline.has_gap(source, at, at) else value(at) for at in moments]
        track = self._track(0, values, fold)
        return replace(track, step_s=track.step_s / rate)

    def _of_readings(self, readings: dict[float, float | None]) -> Track:
        """Each reading holds until the next. A curve holds only numbers, so NaN stands for no reading."""
        points = [(at, math.nan if reading is None else reading) for at, reading in readings.items()]
        curve = Curve([(-1, math.nan), *points])

        def reading_at(moment: float) -> float | None:
            reading = curve.at(moment)
            return None if math.isnan(reading) else reading

        return self._of_state("hpa", reading_at)
