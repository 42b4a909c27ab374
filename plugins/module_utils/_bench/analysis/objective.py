"""The user's objective for latency and errors, and when the workload was outside it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from ..._errors import InputError
from ..latency import percentile
from ..record import Line
from .figures import UnknownError
from .timeline import Timeline

# Back within the objective means for this long, or to the end of the step if that is at least _LEAST_HOLD away.
_HOLD_SECONDS = 30
_LEAST_HOLD_SECONDS = 5


@dataclass(frozen=True)
class Objective:
    latency_ms: float = 500
    percentile: float = 95
    error_rate: float = 0.01

    @classmethod
    def of(cls, settings: Mapping[str, Any], prefix: str = "") -> Objective:
        """From the settings named `objective_*`. `prefix` makes those the names that the user knows."""
        given = {name: settings.get(f"objective_{name}") for name in cls.__annotations__}
        found = cls(**{name: value for name, value in given.items() if value is not None})
        for name, fits, rule in (
            ("latency_ms", 0 < found.latency_ms < math.inf, "milliseconds above 0"),
            ("percentile", 1 <= found.percentile <= 100, "from 1 to 100, such as 95"),
            ("error_rate", 0 <= found.error_rate < 1, "a share from 0 to below 1, such as 0.01 for 1%"),
        ):
            if not fits:
                raise InputError(f"{prefix}objective_{name} must be {rule}, not {given[name]:g}.")
        return found

    def missed_in(self, second: Line, *, overdue: bool) -> bool:
        """`overdue` says that some request has waited too long. That decides a second in which none ended."""
        failed = sum(second["failed"].values())
        if not failed + second["ok"]:
            return overdue
        slowest = percentile(second["latency"], self.percentile) or 0
        return slowest > self.latency_ms or failed / (failed + second["ok"]) > self.error_rate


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
            if end - start > 1e-3 and objective.missed_in(second, overdue=overdue):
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
