"""Judges the load against the objective, window by window.

A request counts in the second in which it was due, however late it ended. So a request that hangs until its timeout
is charged to the load that it was a part of, and not to a later stage.

A user sends nothing while it waits. Under `users`, a request therefore also counts as slow in each further second for
which it was overdue. Under a `rate` that decides only a window in which no request was due.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

from ..model.latency import Histogram
from ..model.objective import Objective
from .due import Due
from .scaling_metric import ScalingMetric
from .timeline import ROUNDING_SECONDS, Timeline

Cause = Literal["latency", "errors", "metric"]


@dataclass(frozen=True)
class Window:
    """Some whole seconds of the load."""

    seconds: range
    cause: Cause | None = None  # Why it is outside the objective, if it is.
    timed: int = 0  # The requests whose latency was judged,
    slow: int = 0  # and those of them that were over the limit.


def judge(timeline: Timeline, due: Sequence[Due], objective: Objective, metric: ScalingMetric | None) -> list[Window]:
    limits = []
    closed_loop = _closed_loop(timeline, len(due))
    if objective.latency_ms is not None:
        limits.append(_Limit(objective.latency_ms, due, [each.latency for each in due], closed_loop))
    if objective.first_chunk_ms is not None:
        limits.append(_Limit(objective.first_chunk_ms, due, [each.first_chunk for each in due], closed_loop))

    def judged(seconds: range) -> Window:
        failed = sum(due[second].failed for second in seconds)
        ended = failed + sum(due[second].ok for second in seconds)
        if ended and failed / ended > objective.error_rate:
            return Window(seconds, "errors")
        for limit in limits:
            timed, slow = limit.count(seconds)
            if slow > _allowed(timed, objective.percentile):
                return Window(seconds, "latency", timed, slow)
        if metric and metric.is_over_the_limit(timeline.start + seconds.start, timeline.start + seconds.stop):
            return Window(seconds, "metric")
        return Window(seconds)

    length = min(math.ceil(timeline.end - timeline.start - ROUNDING_SECONDS), len(due))
    return [judged(seconds) for seconds in _windows(timeline, length, objective.window)]


def _allowed(requests: int, percentile: float) -> int:
    """How many of these requests may be slow while the percentile, by nearest rank, is not."""
    return requests - math.ceil(requests * percentile / 100 - 1e-9)


def requests_needed(percentile: float) -> int:
    """The fewest requests of which a percentile below 100 is not just the slowest."""
    return math.ceil(100 / (100 - percentile) - 1e-9)


def _windows(timeline: Timeline, length: int, size: int) -> Iterator[range]:
    """They begin anew with each stage, and what is left of a stage joins its last window.

    stages   |-----------------|-----------|     Of 9 s and 6 s, with a size of 4 s.
    windows  |-------|---------|-----------|
    """
    starts = [0]
    for stage in timeline.record.stages:
        second = round(stage["at"] - timeline.start)
        if starts[-1] + size <= second <= length - size:
            starts.append(second)
    for start, end in pairwise([*starts, length]):
        edges = [start, *range(start + size, end - size + 1, size), end]
        yield from (range(first, last) for first, last in pairwise(edges) if last > first)


def _closed_loop(timeline: Timeline, length: int) -> list[bool]:
    """By second, whether its stage has users."""
    found = [False] * length
    for stage, end in timeline.stages():
        if "users" in stage:
            for second in range(round(stage["at"] - timeline.start), min(round(end - timeline.start), length)):
                found[second] = True
    return found


class _Limit:
    """One limit on latency, and by second the requests that broke it."""

    def __init__(
        self, milliseconds: float, due: Sequence[Due], histograms: Sequence[Histogram], closed_loop: Sequence[bool]
    ) -> None:
        self._closed_loop = closed_loop
        self._any_due = [bool(each.ok or each.failed or each.unfinished) for each in due]
        self._timed: list[int] = []
        self._slow: list[int] = []

        length = len(due)
        overdue_changes = [0] * (length + 1)
        for second, histogram in enumerate(histograms):
            waits = [(float(key), count) for key, count in histogram.items() if float(key) > milliseconds]
            timed = sum(histogram.values())
            open_ms = (length - second - 1) * 1000
            if due[second].unfinished and open_ms > milliseconds:
                waits.append((open_ms + 1000, due[second].unfinished))
                timed += due[second].unfinished
            self._timed.append(timed)
            self._slow.append(sum(count for _, count in waits))

            overdue_from = second + math.ceil(milliseconds / 1000)
            latest_end = self._overdue_at_most_until(second) if waits else second
            for waited_ms, count in waits:
                overdue_until = min(second + math.floor(waited_ms / 1000 + 0.5), latest_end)
                if overdue_from < overdue_until:
                    overdue_changes[overdue_from] += count
                    overdue_changes[overdue_until] -= count
        self._overdue = list(accumulate(overdue_changes))

    def _overdue_at_most_until(self, second: int) -> int:
        """Under a rate, the next requests that are due tell of the workload from then on."""
        length = len(self._any_due)
        if self._closed_loop[second]:
            return length
        return next((later for later in range(second + 1, length) if self._any_due[later]), length)

    def count(self, seconds: range) -> tuple[int, int]:
        """The requests that count in these seconds, and how many of them were slow."""
        any_due = any(self._any_due[second] for second in seconds)
        overdue = sum(self._overdue[second] for second in seconds if self._closed_loop[second] or not any_due)
        timed = sum(self._timed[second] for second in seconds)
        slow = sum(self._slow[second] for second in seconds)
        return timed + overdue, slow + overdue
