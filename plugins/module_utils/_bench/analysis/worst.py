"""The figures that sum up a run under any load: its worst breach of the objective, and its slowest scaling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from ..model.reasons import Code
from .context import Context
from .missing import MissingError, Reasons
from .objective import Span
from .overall import Interval
from .scalings import Scaling, ScalingSummary

# Breaches that are closer than this count as one, so that a single good second does not halve the figure.
_APART_SECONDS = 5


class WorstFigures(TypedDict):
    worst_breach_s: float | None
    worst_breach: Interval | None
    slowest_scaling_s: float | None
    longest_lag_s: float | None


def scale_ups(scalings: Sequence[ScalingSummary]) -> list[ScalingSummary]:
    """Those that the autoscaler made, or may have made."""
    return [each for each in scalings if each["direction"] == "up" and each["cause"] != "other"]


def seconds_taken(scaling: ScalingSummary) -> float | None:
    """From the load's call until it was done. If the call is not known, it counts from the move."""
    times = (scaling["total_s"], scaling["last_ready_s"], scaling["scaled_down_s"])
    return next((seconds for seconds in times if seconds is not None), None)


def slowest(scalings: Sequence[ScalingSummary]) -> ScalingSummary | None:
    """The scale-up that took longest, of those that finished."""
    finished = [each for each in scale_ups(scalings) if seconds_taken(each) is not None]
    return max(finished, key=lambda each: seconds_taken(each) or 0, default=None)


class Worst:
    def __init__(self, context: Context, scalings: Sequence[Scaling], summaries: Sequence[ScalingSummary]) -> None:
        self._context, self._timeline = context, context.timeline
        self._by_time = {summary["at_s"]: scaling for scaling, summary in zip(scalings, summaries, strict=True)}
        self._ups = scale_ups(summaries)
        self.reasons = Reasons()
        self.lower_bounds: list[str] = []

    def summary(self) -> WorstFigures:
        timeline, spans = self._timeline, self._worst_breach()
        interval: Interval | None = None
        if spans:
            interval = {"from_s": timeline.offset(spans[0].start), "to_s": timeline.offset(spans[-1].end)}
        return {
            "worst_breach_s": self.reasons.figure("worst_breach_s", lambda: self._seconds_of(spans)),
            "worst_breach": interval,
            "slowest_scaling_s": self.reasons.figure("slowest_scaling_s", self._slowest_scaling),
            "longest_lag_s": self.reasons.figure("longest_lag_s", self._longest_lag),
        }

    def _worst_breach(self) -> list[Span]:
        breaches: list[list[Span]] = []
        for span in self._context.breaches.spans:
            if not breaches or span.start - breaches[-1][-1].end > _APART_SECONDS - 0.5:
                breaches.append([])
            breaches[-1].append(span)
        return max(breaches, key=lambda spans: round(self._seconds_of(spans), 3), default=[])

    def _seconds_of(self, spans: Sequence[Span]) -> float:
        self._require_load()
        return sum(span.seconds for span in spans)

    def _require_load(self) -> None:
        if not self._timeline.has_load:
            raise MissingError(Code.NO_LOAD, "no load was sent")

    def _require_known(self, key: str) -> None:
        """Give up a figure unless some scale-up has that key, and no watch gap hid a part of another."""
        timeline = self._timeline
        self._require_load()
        if not self._ups:
            timeline.require_watch("target", timeline.start, timeline.end)
            obstacle = self._context.autoscaler.obstacle(timeline.end)
            text = "the autoscaler never scaled up"
            raise MissingError(Code.NOT_SCALED, f"{text} ({obstacle})" if obstacle else text)
        timeline.require_watch("target", timeline.end, timeline.end)
        for each in self._ups:
            for needed in ("lag_s", key):
                if each["reason_codes"].get(needed) == Code.WATCH_GAP:
                    raise _as_missing(each, needed)
        missing = [each for each in self._ups if key in each["reasons"]]
        if len(missing) == len(self._ups):
            raise _as_missing(missing[0], key)

    def _slowest_scaling(self) -> float:
        """One that never finished does not count, unless it had already taken longer than all that did."""
        self._require_known("last_ready_s")
        longest = max(seconds_taken(each) or 0 for each in self._ups)
        for each in self._ups:
            if seconds_taken(each) is None and self._by_time[each["at_s"]].least_seconds() > longest:
                raise _as_missing(each, "last_ready_s")
        if all(each["total_s"] != longest for each in self._ups):
            self.lower_bounds.append("slowest_scaling_s")
        return longest

    def _longest_lag(self) -> float:
        self._require_known("lag_s")
        return max(each["lag_s"] or 0 for each in self._ups)


def _as_missing(scaling: ScalingSummary, key: str) -> MissingError:
    text = f"in the scaling at {scaling['at_s']:.0f} s, {scaling['reasons'][key]}"
    return MissingError(Code(scaling["reason_codes"][key]), text)
