"""Merges the seconds that several workers report. Knows nothing of Locust."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...model.lines import Counts, LoadLine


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
        return {
            "type": "load",
            "at": parts[0]["at"],
            "second": parts[0]["second"],
            **counts,
            "failed": _sum_by_key(part["failed"] for part in parts),
            "latency": _sum_by_key(part["latency"] for part in parts),
            "pods": _sum_by_key(part["pods"] for part in parts),
            "first_answers": self._first_answers(parts),
            "locust": {},
        }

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


def _sum_by_key(parts: Iterable[Mapping[str, int]]) -> Counter[str]:
    return sum(map(Counter, parts), Counter())
