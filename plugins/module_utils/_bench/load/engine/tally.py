"""Counts what the generator did in each second. Knows nothing of Locust."""

from __future__ import annotations

import json
import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...model.latency import bucket
from ...model.lines import Ended, LoadLine, Timings

# A request that leaves later than this, or a pause of the generator this long, counts against the run.
LATE_SECONDS = 0.05
TIMEOUT = "timeout"
# Causes that lie with this machine and not with the workload.
OWN_FAULT = "generator: "
# A longer body is not searched for the name of a pod.
SHORT_BODY_BYTES = 4096

_POD_NAME = re.compile(r"[a-z0-9][a-z0-9.-]{0,252}")
_MAX_PODS = 10_000
_SLOW_FAILURE_MS = 1000


class Outcome(NamedTuple):
    """How a request ended. Its times count from when it was due."""

    failure: str | None
    milliseconds: float | None
    first_chunk_ms: float | None = None  # Of a streamed answer.
    pod: str | None = None


class _Group:
    """Some of the requests of one second: all of them, one endpoint's, or those that were due in an earlier one."""

    def __init__(self) -> None:
        self.sent = 0
        self.ok = 0
        self.failed = 0
        self.latency: dict[str, int] = defaultdict(int)
        self.timed_out: dict[str, int] = defaultdict(int)
        self.first_chunk: dict[str, int] | None = None  # Until an answer is streamed, it would equal `latency`.
        self.between_chunks: dict[str, int] = defaultdict(int)

    def add(self, failure: str | None, latency: str | None, first_chunk: str | None) -> None:
        """Count a request that has ended, with the buckets of its times."""
        if failure:
            self.failed += 1
        else:
            self.ok += 1
        if latency is None:
            return
        if first_chunk and self.first_chunk is None:
            self.first_chunk = defaultdict(int, self.latency)
        if self.first_chunk is not None:
            self.first_chunk[first_chunk or latency] += 1
        self.latency[latency] += 1
        if failure == TIMEOUT:
            self.timed_out[latency] += 1

    def timings(self) -> Timings:
        timings = Timings(latency=dict(self.latency))
        if self.timed_out:
            timings["timed_out"] = dict(self.timed_out)
        if self.first_chunk:
            timings["first_chunk"] = dict(self.first_chunk)
        if self.between_chunks:
            timings["between_chunks"] = dict(self.between_chunks)
        return timings

    def ended(self) -> Ended:
        return {"ok": self.ok, "failed": self.failed, **self.timings()}


@dataclass
class _Second:
    index: int
    unsent: int = 0
    late: int = 0
    stalled_s: float = 0
    first_sent_at: float = math.inf
    first_ok_at: float = math.inf
    failed: Counter[str] = field(default_factory=Counter)
    pods: Counter[str] = field(default_factory=Counter)
    first_answers: dict[str, float] = field(default_factory=dict)
    whole: _Group = field(default_factory=_Group)
    endpoints: dict[str, _Group] = field(default_factory=lambda: defaultdict(_Group))
    # The requests of one due second differ in latency by under 2 s. So all of these together have at most about twice
    # the buckets of `whole`, and one more group for each second of the longest latency.
    due_earlier: dict[int, _Group] = field(default_factory=lambda: defaultdict(_Group))

    def add_sent(self, due: float, endpoint: str | None) -> None:
        self.whole.sent += 1
        self.first_sent_at = min(self.first_sent_at, due)
        if endpoint:
            self.endpoints[endpoint].sent += 1


class Tally:
    """A request counts as sent in the second that it was due, and as answered in the second that it ended."""

    def __init__(self, start: float) -> None:
        self.start = start
        self.next_second = 0
        self._open: dict[int, _Second] = {}
        self._pods: set[str] = set()

    @property
    def has_more(self) -> bool:
        return bool(self._open)

    def _index_of(self, at: float) -> int:
        return max(int(at - self.start + 1e-6), 0)

    def _second(self, at: float) -> _Second:
        """The second of that moment, or the oldest one that is not yet reported."""
        index = max(int(at - self.start + 1e-6), self.next_second)
        return self._open.get(index) or self._open.setdefault(index, _Second(index))

    def sent(self, due: float, now: float, endpoint: str | None = None) -> int:
        """Returns the index of the second in which it is counted."""
        second = self._second(due)
        second.late += now - due > LATE_SECONDS
        second.add_sent(due, endpoint)
        return second.index

    def reported(self, now: float, outcome: Outcome, endpoint: str | None) -> None:
        """Count a locustfile's request, of which Locust tells only when it has ended."""
        began = now - (outcome.milliseconds or 0) / 1000
        self._second(now).add_sent(began, endpoint)
        self.ended(now, outcome, self._index_of(began), endpoint)

    def task_started(self, due: float, now: float) -> None:
        """A locustfile's task at a rate. Its requests count as sent, and the task itself only if it is late."""
        self._second(due).late += now - due > LATE_SECONDS

    def unsent(self, due: float) -> None:
        self._second(due).unsent += 1

    def stalled(self, now: float, seconds: float) -> None:
        if seconds > LATE_SECONDS:
            self._second(now).stalled_s += round(seconds, 3)

    def chunk(self, now: float, pause_ms: float, endpoint: str | None) -> None:
        """Count the pause before a further chunk of a streamed answer."""
        second = self._second(now)
        group = second.endpoints[endpoint] if endpoint else second.whole
        group.between_chunks[bucket(round(pause_ms, 1))] += 1

    def ended(self, now: float, outcome: Outcome, due_in: int | None = None, endpoint: str | None = None) -> None:
        """Count a request that has ended. `due_in` is the index of a second. A failure's latency counts only if slow.

        A quick refusal would flatter the latency if it were counted, and a slow failure if it were not.
        """
        failure, milliseconds, first_chunk_ms, pod = outcome
        latency = first_chunk = None
        if milliseconds is not None and (failure in (None, TIMEOUT) or milliseconds >= _SLOW_FAILURE_MS):
            latency = bucket(milliseconds)
            first_chunk = None if first_chunk_ms is None else bucket(first_chunk_ms)

        second = self._second(now)
        second.whole.add(failure, latency, first_chunk)
        if endpoint:
            second.endpoints[endpoint].add(failure, latency, first_chunk)
        if due_in is not None and due_in < second.index:
            second.due_earlier[due_in].add(failure, latency, first_chunk)
        if failure:
            second.failed[failure] += 1
            return
        if second.whole.ok == 1:
            second.first_ok_at = now
        if pod and (pod in self._pods or len(self._pods) < _MAX_PODS):
            second.pods[pod] += 1
            if pod not in self._pods:
                self._pods.add(pod)
                second.first_answers[pod] = round(now, 4)

    def close_second(self) -> LoadLine:
        """The oldest open second as a line. Its `locust` is left for the process that has the whole statistics."""
        index = self.next_second
        self.next_second += 1
        second = self._open.pop(index, None) or _Second(index)
        line: LoadLine = {
            "type": "load",
            "at": round(self.start + index + 1, 4),
            "second": index,
            "sent": second.whole.sent,
            "unsent": second.unsent,
            "late": second.late,
            "stalled_s": second.stalled_s,
            "ok": second.whole.ok,
            "failed": second.failed,
            **second.whole.timings(),
            "pods": second.pods,
            "first_answers": second.first_answers,
            "locust": {},
            "due_earlier": {str(due_in): group.ended() for due_in, group in second.due_earlier.items()},
        }
        if second.whole.sent:
            line["first_sent_at"] = round(second.first_sent_at, 4)
        if second.whole.ok:
            line["first_ok_at"] = round(second.first_ok_at, 4)
        if second.endpoints:
            line["endpoints"] = {name: {"sent": each.sent, **each.ended()} for name, each in second.endpoints.items()}
        return line


def pod_of(header: str | None, body: bytes | None) -> str | None:
    """Which pod answered: by the header X-Pod-Name, or by `pod_id` as PerfKitBenchmarker's app gives it."""
    name: Any = header
    if not name and body and len(body) < SHORT_BODY_BYTES and b'"pod_id"' in body:
        try:
            reply = json.loads(body)
            name = (reply[0] if isinstance(reply, list) else reply)["pod_id"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return None
    return name if isinstance(name, str) and _POD_NAME.fullmatch(name) else None
