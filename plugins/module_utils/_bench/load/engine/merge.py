"""Merges the seconds that several workers report. Knows nothing of Locust."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from ...model.latency import merged
from ...model.lines import Counts, Ended, EndpointSecond, LoadLine, Timings

_Value = TypeVar("_Value")


class SecondMerger:
    """A second is complete once each worker has reported it, or has ended. Workers report theirs in order."""

    def __init__(self, workers: Sequence[str]) -> None:
        self._waiting: dict[str, deque[LoadLine]] = {name: deque() for name in workers}
        self._running = set(workers)
        self._pods_seen: set[str] = set()
        self.totals = {name: _sum_of([]) for name in workers}

    @property
    def all_ended(self) -> bool:
        return not self._running

    def add(self, worker: str, second: LoadLine) -> None:
        self._waiting[worker].append(second)
        self.totals[worker] = _sum_of([self.totals[worker], second])

    def end(self, worker: str) -> None:
        self._running.discard(worker)

    def take_complete(self) -> Iterator[LoadLine]:
        while any(self._waiting.values()) and all(self._waiting[name] for name in self._running):
            yield self._merged([seconds.popleft() for seconds in self._waiting.values() if seconds])

    def _merged(self, parts: list[LoadLine]) -> LoadLine:
        counts = _sum_of(parts)
        counts["stalled_s"] = max(part["stalled_s"] for part in parts)
        due_earlier = _by_key(part.get("due_earlier", {}) for part in parts)
        line: LoadLine = {
            "type": "load",
            "at": parts[0]["at"],
            "second": parts[0]["second"],
            **counts,
            "failed": _sum_by_key(part["failed"] for part in parts),
            **_sum_of_timings(parts),
            "pods": _sum_by_key(part["pods"] for part in parts),
            "first_answers": self._first_answers(parts),
            "locust": {},
            "due_earlier": {second: _sum_of_ended(each) for second, each in due_earlier.items()},
        }
        for key in ("first_sent_at", "first_ok_at"):
            if moments := [part[key] for part in parts if key in part]:
                line[key] = min(moments)
        if endpoints := _by_key(part.get("endpoints", {}) for part in parts):
            line["endpoints"] = {name: _sum_of_endpoint(each) for name, each in endpoints.items()}
        return line

    def _first_answers(self, parts: list[LoadLine]) -> dict[str, float]:
        """The earliest answer of each pod that had not answered any worker before."""
        first = {}
        for at, pod in sorted((at, pod) for part in parts for pod, at in part["first_answers"].items()):
            if pod not in self._pods_seen:
                self._pods_seen.add(pod)
                first[pod] = at
        return first


def _sum_of(parts: Sequence[Counts]) -> Counts:
    return {
        "sent": sum(part["sent"] for part in parts),
        "unsent": sum(part["unsent"] for part in parts),
        "late": sum(part["late"] for part in parts),
        "ok": sum(part["ok"] for part in parts),
        "stalled_s": sum(part["stalled_s"] for part in parts),
    }


def _sum_of_timings(parts: Sequence[Timings]) -> Timings:
    total = Timings(latency=_sum_by_key(part["latency"] for part in parts))
    if timed_out := _sum_by_key(part.get("timed_out", {}) for part in parts):
        total["timed_out"] = timed_out
    if any("first_chunk" in part for part in parts):
        total["first_chunk"] = _sum_by_key(part.get("first_chunk", part["latency"]) for part in parts)
    if between_chunks := _sum_by_key(part.get("between_chunks", {}) for part in parts):
        total["between_chunks"] = between_chunks
    return total


def _sum_of_ended(parts: Sequence[Ended]) -> Ended:
    return {
        "ok": sum(part["ok"] for part in parts),
        "failed": sum(part["failed"] for part in parts),
        **_sum_of_timings(parts),
    }


def _sum_of_endpoint(parts: Sequence[EndpointSecond]) -> EndpointSecond:
    return {"sent": sum(part["sent"] for part in parts), **_sum_of_ended(parts)}


def _sum_by_key(parts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    return dict(merged(parts))


def _by_key(parts: Iterable[Mapping[str, _Value]]) -> dict[str, list[_Value]]:
    """Each key's values in all the parts."""
    values = defaultdict(list)
    for part in parts:
        for key, value in part.items():
            values[key].append(value)
    return values
