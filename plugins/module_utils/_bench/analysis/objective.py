"""When the workload was outside the user's objective for latency and errors, and when it recovered."""

from __future__ import annotations

import math
import statistics
from typing import NamedTuple

from ..model.objective import Objective
from ..model.reasons import Code
from .due import by_due_second
from .missing import MissingError
from .scaling_metric import ScalingMetric
from .timeline import ROUNDING_SECONDS, Timeline
from .windows import Cause, judge, requests_needed

# A recovery counts if it lasts this long. At the end of a step the shorter time is enough.
_HOLD_SECONDS = 30
_HOLD_AT_END_SECONDS = 5
# A stage that is meant to begin at a whole second does so within this time.
_LATE_SECONDS = 0.05


class Span(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Breaches:
    """The spans of the load, in whole windows, that were outside the objective. windows.py has the rules."""

    def __init__(self, timeline: Timeline, objective: Objective) -> None:
        self._timeline = timeline
        self.objective = objective
        self.due = by_due_second(timeline.record)
        self.metric = ScalingMetric.of(timeline, objective)
        self.windows = judge(timeline, self.due, objective, self.metric)
        offsets = ((timeline.offset(stage["at"]), stage["at"]) for stage in timeline.record.stages)
        self._stage_starts = {
            round(offset): at for offset, at in offsets if abs(offset - round(offset)) > _LATE_SECONDS
        }
        self.spans: list[Span] = []
        self._causes: list[tuple[float, Cause]] = []  # By the start of each such window.
        for window in self.windows:
            if window.cause:
                start, end = self._moment(window.seconds.start), self._moment(window.seconds.stop)
                self._add(Span(start, min(end, timeline.end)), window.cause)

    def _moment(self, second: int) -> float:
        """Where a window begins or ends. A stage that begins within a second moves the nearest edge to its start.

        Otherwise the breach that a stage at 38.25 s causes would count against the stage before, for 0.25 s.
        """
        return self._stage_starts.get(second, self._timeline.start + second)

    def _add(self, span: Span, cause: Cause) -> None:
        self._causes.append((span.start, cause))
        if self.spans and span.start - self.spans[-1].end < 0.5:
            self.spans[-1] = Span(self.spans[-1].start, span.end)
        else:
            self.spans.append(span)

    def within(self, start: float, end: float) -> list[Span]:
        """The spans, cut to that time."""
        cut = (Span(max(span.start, start), min(span.end, end)) for span in self.spans)
        return [span for span in cut if span.seconds > ROUNDING_SECONDS]

    def seconds(self, start: float, end: float) -> float:
        return sum(span.seconds for span in self.within(start, end))

    def last_cause(self, moment: float) -> Cause:
        """The cause of the last window outside the objective before that moment. There must be one."""
        return next(cause for start, cause in reversed(self._causes) if start < moment - ROUNDING_SECONDS)

    def recovery(self, start: float, end: float) -> float:
        """Seconds from `start` until the workload is back within the objective to stay, after its longest breach.

        Here # is a second outside the objective:

            start                                                        end
              |..#....########....##..................................#....|
                      longest       ^ recovered, since it holds for 30 s
        """
        spans = self.within(start, end)
        if not spans:
            raise MissingError(Code.NEVER_LEFT_OBJECTIVE, "the workload never left the objective")
        # Of breaches with as many seconds the first counts, though `start` may have cut a little off it.
        longest = max(spans, key=lambda span: round(span.seconds))
        recovered = self.first_recovery(longest.start, end)
        if recovered is None:
            raise MissingError(Code.NOT_RECOVERED, self._why_no_recovery(start, end))
        return recovered - start

    def late_recovery(self, start: float, end: float) -> float | None:
        """When the workload recovered from that time's last breach, if `recovery` cannot yet tell at `end`."""
        spans = self.within(start, end)
        return self.first_recovery(spans[-1].start, self._timeline.end) if spans else None

    def _why_no_recovery(self, start: float, end: float) -> str:
        timeline, recovered = self._timeline, self.late_recovery(start, end)
        if recovered is None:
            back_for = timeline.end - self.spans[-1].end
            if back_for < 0.5:
                return "the workload did not come back within the objective"
            return f"the workload was back within the objective for only the load's last {back_for:.0f} s"
        relation = "after" if recovered > end + ROUNDING_SECONDS else "just as"
        return (
            f"the workload came back within the objective at {timeline.offset(recovered):.0f} s, "
            f"{relation} the next stage began at {timeline.offset(end):.0f} s"
        )

    def first_recovery(self, start: float, end: float) -> float | None:
        """The end of the first breach from `start` on after which the workload stayed within the objective."""
        spans = self.within(start, end)
        for index, span in enumerate(spans):
            if index + 1 < len(spans):
                held, needed = spans[index + 1].start - span.end, _HOLD_SECONDS
            else:
                held, needed = end - span.end, _HOLD_AT_END_SECONDS
            if held >= needed - ROUNDING_SECONDS:
                return span.end
        return None

    def doubt(self) -> str | None:
        """Says so if single slow requests put windows outside the objective, since those held too few."""
        percentile, size = self.objective.percentile, self.objective.window
        if percentile == 100:
            return None
        needed = requests_needed(percentile)
        sparse = [window for window in self.windows if window.cause == "latency" and window.timed < needed]
        # Where most requests were slow, more of them would not change the verdict.
        doubtful = [window for window in sparse if window.slow <= max(window.timed / 2, 1)]
        if not doubtful:
            return None
        rate = statistics.median(window.timed / len(window.seconds) for window in doubtful)
        seconds = sum(len(window.seconds) for window in doubtful)
        return (
            f"For {seconds} s the objective was missed in windows of fewer than {needed} requests, whose "
            f"p{percentile:g} is just the slowest request. An objective_window of "
            f"{max(math.ceil(needed / rate), size + 1)} s or more would hold enough."
        )
