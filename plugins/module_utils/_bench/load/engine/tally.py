"""Counts what the generator did in each second. Knows nothing of Locust."""

from __future__ import annotations

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ...model.latency import bucket
from ...model.lines import LoadLine

# A request that leaves later than this, or a pause of the generator this long, counts against the run.
LATE_SECONDS = 0.05
TIMEOUT = "timeout"
# Causes that lie with this machine and not with the workload.
OWN_FAULT = "generator: "

_POD_NAME = re.compile(r"[a-z0-9][a-z0-9.-]{0,252}")
_MAX_PODS = 10_000
_SLOW_FAILURE_MS = 1000


@dataclass
class Second:
    sent: int = 0
    unsent: int = 0
    late: int = 0
    stalled_s: float = 0
    ok: int = 0
    failed: Counter[str] = field(default_factory=Counter)
    latency: Counter[str] = field(default_factory=Counter)
    pods: Counter[str] = field(default_factory=Counter)
    first_answers: dict[str, float] = field(default_factory=dict)


class Tally:
    """A request counts as sent in the second that it was due, and as answered in the second that it ended."""

    def __init__(self, start: float) -> None:
        self.start = start
        self.next_second = 0
        self._open: dict[int, Second] = {}
        self._pods: set[str] = set()

    @property
    def has_more(self) -> bool:
        return bool(self._open)

    def _second(self, at: float) -> Second:
        index = max(int(at - self.start + 1e-6), self.next_second)
        return self._open.get(index) or self._open.setdefault(index, Second())

    def sent(self, due: float, now: float) -> None:
        second = self._second(due)
        second.sent += 1
        second.late += now - due > LATE_SECONDS

    def unsent(self, due: float) -> None:
        self._second(due).unsent += 1

    def stalled(self, now: float, seconds: float) -> None:
        if seconds > LATE_SECONDS:
            self._second(now).stalled_s += round(seconds, 3)

    def ended(self, now: float, milliseconds: float | None, failure: str | None, pod: str | None) -> None:
        """Count a request that has ended. A failure's latency counts only if it was slow.

        A quick refusal would flatter the latency if it were counted, and a slow failure if it were not.
        """
        second = self._second(now)
        if failure:
            second.failed[failure] += 1
        else:
            second.ok += 1
        if milliseconds is not None and (failure in (None, TIMEOUT) or milliseconds >= _SLOW_FAILURE_MS):
            second.latency[bucket(milliseconds)] += 1
        if pod and not failure and (pod in self._pods or len(self._pods) < _MAX_PODS):
            second.pods[pod] += 1
            if pod not in self._pods:
                self._pods.add(pod)
                second.first_answers[pod] = round(now, 4)

    def close_second(self) -> LoadLine:
        """The oldest open second as a line. Its `locust` is left for the process that has the whole statistics."""
        index = self.next_second
        self.next_second += 1
        second = self._open.pop(index, None) or Second()
        return {
            "type": "load",
            "at": round(self.start + index + 1, 4),
            "second": index,
            "sent": second.sent,
            "unsent": second.unsent,
            "late": second.late,
            "stalled_s": second.stalled_s,
            "ok": second.ok,
            "failed": second.failed,
            "latency": second.latency,
            "pods": second.pods,
            "first_answers": second.first_answers,
            "locust": {},
        }


def pod_of(header: str | None, body: bytes | None) -> str | None:
    """Which pod answered: by the header X-Pod-Name, or by `pod_id` as PerfKitBenchmarker's app gives it."""
    name: Any = header
    if not name and body and len(body) < 4096 and b'"pod_id"' in body:
        try:
            reply = json.loads(body)
            name = (reply[0] if isinstance(reply, list) else reply)["pod_id"]
        except (ValueError, LookupError, TypeError):
            return None
    return name if isinstance(name, str) and _POD_NAME.fullmatch(name) else None
