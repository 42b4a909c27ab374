"""The user's objective for latency and errors, and when the workload was outside it."""

from __future__ import annotations

import math
from itertools import accumulate

from ..model.latency import percentile
from ..model.objective import Objective
from ..model.record import Line
from .figures import UnknownError
from .timeline import Timeline

# Back within the objective means for this long, or to the end of the step if that is at least _LEAST_HOLD away.
_HOLD_SECONDS = 30
_LEAST_HOLD_SECONDS = 5


def _missed(objective: Objective, second: Line, *, overdue: bool) -> bool:
    """`overdue` says that some request has waited too long. That decides a second in which none ended."""
    failed = sum(second["failed"].values())
    if not failed + second["ok"]:
        return overdue
    slowest = percentile(second["latency"], objective.percentile) or 0
    return slowest > objective.latency_ms or failed / (failed + second["ok"]) > objective.error_rate


class Breaches:
    """The spans of the load, in whole seconds, that were outside the objective."""

    def __init__(self, timeline: Timeline, objective: Objective) -> None:
        seconds = timeline.record["load"]
        sent = list(accumulate(second["sent"] for second in seconds))
        ended = accumulate(second["ok"] + sum(second["failed"].values()) for second in seconds)
        patience = math.ceil(objective.latency_ms / 1000)
        self.spans: list[tuple[float, float]] = []
        for index, (second, done) in enumerate(zip(seconds, ended, strict=True)):
            start, end = second["at"] - 1, min(second["at"], timeline.end)
            overdue = index >= patience and sent[index - patience] > done
            if end - start > 1e-3 and _missed(objective, second, overdue=overdue):
                if self.spans and start - self.spans[-1][1] < 0.5:
                    start = self.spans.pop()[0]
                self.spans.append((start, end))

    def _within(self, start: float, end: float) -> list[tuple[float, float]]:
        cut = ((max(since, start), min(until, end)) for since, until in self.spans)
        return [(since, until) for since, until in cut if until - since > 1e-3]

    def seconds(self, start: float, end: float) -> float:
        return sum(until - since for since, until in self._within(start, end))

    def recovery(self, start: float, end: float) -> float:
        """Seconds from `start` until the workload is back within the objective to stay, after its longest breach."""
        spans = self._within(start, end)
        if not spans:
            raise UnknownError("the workload never left the objective")
        spans = spans[spans.index(max(spans, key=lambda span: round(span[1] - span[0], 3))) :]
        for (_, back), (again, _) in zip(spans, [*spans[1:], (end, end)], strict=True):
            if again - back >= (_LEAST_HOLD_SECONDS if again == end else _HOLD_SECONDS) - 1e-3:
                return back - start
        raise UnknownError("the workload did not come back within the objective")
