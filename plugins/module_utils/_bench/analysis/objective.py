"""When the workload was outside the user's objective for latency and errors, and when it recovered."""

from __future__ import annotations

import math
from itertools import accumulate
from typing import Literal, NamedTuple

from ..model.latency import percentile
from ..model.lines import LoadLine
from ..model.objective import Objective
from ..model.reasons import Code
from .missing import MissingError
from .requests import failed_in
from .timeline import ROUNDING_SECONDS, Timeline

Cause = Literal["latency", "errors"]

# A recovery counts if it lasts this long. At the end of a step the shorter time is enough.
_HOLD_SECONDS = 30
_HOLD_AT_END_SECONDS = 5


class Span(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


def _cause(objective: Objective, second: LoadLine, *, overdue: bool) -> Cause | None:
    """Why a second is outside the objective, if it is.

    `overdue` says that some request has waited too long. That decides a second in which no request ended.
    """
    failed = failed_in(second)
    ended = failed + second["ok"]
    if not ended:
        return "latency" if overdue else None
    if failed / ended > objective.error_rate:
        return "errors"
    latency = percentile(second["latency"], objective.percentile) or 0
    return "latency" if latency > objective.latency_ms else None


class Breaches:
    """The spans of the load, in whole seconds, that were outside the objective."""

    def __init__(self, timeline: Timeline, objective: Objective) -> None:
        self.spans: list[Span] = []
        self._causes: list[tuple[float, Cause]] = []  # By the start of each such second.

        seconds = timeline.record.load
        sent_so_far = list(accumulate(second["sent"] for second in seconds))
        ended_so_far = list(accumulate(second["ok"] + failed_in(second) for second in seconds))
        allowed = math.ceil(objective.latency_ms / 1000)
        for index, second in enumerate(seconds):
            span = Span(second["at"] - 1, min(second["at"], timeline.end))
            overdue = index >= allowed and sent_so_far[index - allowed] > ended_so_far[index]
            cause = _cause(objective, second, overdue=overdue)
            if cause and span.seconds > ROUNDING_SECONDS:
                self._add(span, cause)

    def _add(self, second: Span, cause: Cause) -> None:
        self._causes.append((second.start, cause))
        if self.spans and second.start - self.spans[-1].end < 0.5:
            self.spans[-1] = Span(self.spans[-1].start, second.end)
        else:
            self.spans.append(second)

    def within(self, start: float, end: float) -> list[Span]:
        """The spans, cut to that time."""
        cut = (Span(max(span.start, start), min(span.end, end)) for span in self.spans)
        return [span for span in cut if span.seconds > ROUNDING_SECONDS]

    def seconds(self, start: float, end: float) -> float:
        return sum(span.seconds for span in self.within(start, end))

    def last_cause(self, moment: float) -> Cause:
        """The cause of the last second outside the objective before that moment. There must be one."""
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
        longest = max(spans, key=lambda span: round(span.seconds, 3))
        recovered = self.first_recovery(longest.start, end)
        if recovered is None:
            raise MissingError(Code.NOT_RECOVERED, "the workload did not come back within the objective")
        return recovered - start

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
