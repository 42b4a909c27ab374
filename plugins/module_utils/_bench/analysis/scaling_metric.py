"""The metric that the autoscaler scales by, such as a queue's backlog, and how it kept the objective's limit."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from ..._errors import InputError
from ..model import hpa_spec, words
from ..model.hpa_spec import Metric
from ..model.objective import Objective
from ..model.reasons import Code, Explained
from .curve import Curve
from .missing import MissingError, Reasons
from .timeline import Timeline

# Our own readings come at least every 5 s. Over a longer pause than this, the metric is not known.
_MAX_PAUSE_SECONDS = 12
_MAX_UNKNOWN_SHARE = 0.1


class MetricSummary(Explained):
    name: str
    metric_peak: float | None
    metric_drain_s: float | None


class ScalingMetric:
    """A total comes from our own readings, and any other metric from the HPA's. Each reading holds until the next."""

    def __init__(self, timeline: Timeline, metric: Metric, limit: float | None) -> None:
        self._timeline, self.limit = timeline, limit
        self.name = hpa_spec.metric_name(metric)
        self._is_total = metric["type"] in ("External", "Object")
        self.readings = list(self._own_readings() if self._is_total else self._hpa_readings(metric))
        self.curve = Curve(self.readings)

    @classmethod
    def of(cls, timeline: Timeline, objective: Objective) -> ScalingMetric | None:
        """The one that the objective limits, or else the only total that was read."""
        subject = timeline.record.subject
        if not (subject and timeline.has_load):
            return None
        spec = subject.get("hpa", {})
        if objective.metric_limit is None:
            totals = list(hpa_spec.totals(spec).values())
            return cls(timeline, totals[0], None) if len(totals) == 1 and timeline.record.metrics else None
        found = cls(timeline, hpa_spec.judged_metric(spec, objective.metric), objective.metric_limit)
        if not found.readings and timeline.record.load_end:
            run = timeline.record.header["run_id"]
            raise InputError(
                f"The run {run} has no readings of {found.name}, so objective_metric_limit cannot judge it."
            )
        return found

    def _own_readings(self) -> Iterator[tuple[float, float]]:
        return ((line["at"], line["value"]) for line in self._timeline.record.metrics if line["name"] == self.name)

    def _hpa_readings(self, metric: Metric) -> Iterator[tuple[float, float]]:
        for line in self._timeline.record.hpas:
            status = next((each for each in line["metrics"] if hpa_spec.metric_name(each) == self.name), None)
            value = hpa_spec.current_value(metric, status) if status else None
            if value is not None or line["desired"] == 0:
                yield line["at"], value or 0

    def is_over_the_limit(self, start: float, end: float) -> bool:
        return self.limit is not None and self.curve.peak(start, end) > self.limit

    def _pauses(self) -> list[tuple[float, float]]:
        """The times of the load in which it is not known."""
        timeline = self._timeline
        if not self._is_total:  # The HPA writes a reading only if it has changed.
            return [(gap.start, gap.end) for gap in timeline.gaps if gap.source == "hpa" and not gap.resumed]
        moments = [timeline.start, *(at for at, _ in self.readings if timeline.during_load(at)), timeline.end]
        return [(before, after) for before, after in pairwise(moments) if after - before > _MAX_PAUSE_SECONDS]

    def invalid_reasons(self) -> list[str]:
        timeline = self._timeline
        unknown = sum(min(end, timeline.end) - max(start, timeline.start) for start, end in self._pauses())
        if self.limit is None or unknown <= _MAX_UNKNOWN_SHARE * (timeline.end - timeline.start):
            return []
        return [f"The objective's metric {self.name} could not be read for {unknown:.0f} s of the load."]

    def summary(self) -> MetricSummary:
        reasons = Reasons()
        return {
            "name": self.name,
            "metric_peak": reasons.figure("metric_peak", self._peak),
            "metric_drain_s": reasons.figure("metric_drain_s", self._drain),
            **reasons.explained(),
        }

    def _peak(self) -> float:
        if not self.readings or any(start < self._timeline.end for start, _ in self._pauses()):
            raise MissingError(Code.NO_READING, "the metric could not be read for a part of the load")
        return self.curve.peak(self._timeline.start, self._timeline.end)

    def _drain(self) -> float:
        """From the last moment at its peak until it is back within the limit."""
        if self.limit is None:
            raise MissingError(Code.NOT_APPLICABLE, "objective_metric_limit is not set")
        peak, end = self._peak(), self._timeline.end
        if peak <= self.limit:
            raise MissingError(Code.NEVER_LEFT_OBJECTIVE, "it never passed the limit")
        at_peak = max(at for at, value in self.readings if value == peak and at < end)
        back = next((piece.start for piece in self.curve.pieces(at_peak, end) if piece.value <= self.limit), None)
        if back is None:
            raise MissingError(
                Code.NOT_RECOVERED, f"it was still {words.number(self.curve.at(end))} when the load ended"
            )
        return back - at_peak
