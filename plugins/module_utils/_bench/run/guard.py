"""Decides when errors or latency have passed the user's limits, so that the load must stop."""

from __future__ import annotations

import math
from collections import Counter, deque

from ..model.guard import GuardLimits
from ..model.latency import merged
from ..model.lines import GuardLine, LoadLine, RecordLine
from ..model.words import amount, count

# One slow or failed request among the first few is no reason to stop. So a window that is not yet full is judged
# only once it has this many requests.
_MIN_REQUESTS = 20


class Guard:
    def __init__(self, limits: GuardLimits) -> None:
        self._limits = limits
        self._window: deque[LoadLine] = deque(maxlen=limits.guard_window)
        self._sent_by_second: list[int] = []  # Running totals.
        self._ended = 0

    def after(self, line: RecordLine) -> GuardLine | None:
        """Take a line of the generator's. Returns the record's line for a limit that has been passed."""
        if line["type"] != "load":
            return None
        self._window.append(line)
        sent_before = self._sent_by_second[-1] if self._sent_by_second else 0
        self._sent_by_second.append(sent_before + line["sent"])
        self._ended += line["ok"] + sum(line["failed"].values())
        reason = self._too_many_errors() or self._too_slow()
        if reason is None:
            return None
        text = f"The guard stopped the load at {line['second'] + 1} s: in the last {len(self._window)} s {reason}."
        return GuardLine(type="guard", at=line["at"], text=text)

    def _too_many_errors(self) -> str | None:
        limit = self._limits.guard_error_rate
        if limit is None:
            return None
        causes: Counter[str] = Counter()
        for second in self._window:
            causes.update(second["failed"])
        total = causes.total() + sum(second["ok"] for second in self._window)
        if not self._is_past(causes.total(), total, limit):
            return None
        cause = causes.most_common(1)[0][0]
        return (
            f"{causes.total():,} of {count(total, 'request')} failed (mostly: {cause}), "
            f"and guard_error_rate is {amount(limit, 'share')}"
        )

    def _too_slow(self) -> str | None:
        limit, percentile = self._limits.guard_latency_ms, self._limits.guard_percentile
        if limit is None:
            return None
        histogram = merged(second["latency"] for second in self._window)
        overdue = self._overdue(limit)
        slow = overdue + sum(number for milliseconds, number in histogram.items() if float(milliseconds) > limit)
        total = overdue + sum(histogram.values())
        if not self._is_past(slow, total, 1 - percentile / 100):
            return None
        requests = count(total, "request")
        return f"{slow:,} of {requests} took longer than {limit:g} ms, which is the limit for p{percentile:g}"

    def _overdue(self, limit_ms: float) -> int:
        """At least this many requests have waited for longer than the limit, and have not ended.

        A service that hangs gives no latency at all until its requests time out.
        """
        seconds = math.ceil(limit_ms / 1000)
        if len(self._sent_by_second) <= seconds:
            return 0
        return max(self._sent_by_second[-1 - seconds] - self._ended, 0)

    def _is_past(self, bad: int, total: int, allowed_share: float) -> bool:
        can_judge = total >= _MIN_REQUESTS or len(self._window) == self._window.maxlen
        return can_judge and bad > total * allowed_share + 1e-9
