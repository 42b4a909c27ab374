"""Makes one account of what several workers report: their seconds, and their clocks. Knows nothing of Locust."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

Data = dict[str, Any]

_COUNTS = ("sent", "unsent", "late", "ok")


class Seconds:
    """A second is whole once each worker has reported it, or has ended. Workers report theirs in order."""

    def __init__(self, workers: Sequence[str]) -> None:
        self._waiting: dict[str, deque[Data]] = {name: deque() for name in workers}
        self._going = set(workers)
        self._pods: set[str] = set()
        self.totals = {name: dict.fromkeys((*_COUNTS, "stalled_s"), 0) for name in workers}

    @property
    def over(self) -> bool:
        return not self._going

    def add(self, worker: str, second: Data) -> None:
        self._waiting[worker].append(second)
        for name in self.totals[worker]:
            self.totals[worker][name] += second[name]

    def end(self, worker: str) -> None:
        self._going.discard(worker)

    def whole(self) -> Iterator[tuple[Data, list[Data]]]:
        """Each merged second, with its parts."""
        while any(self._waiting.values()) and all(self._waiting[name] for name in self._going):
            parts = [seconds.popleft() for seconds in self._waiting.values() if seconds]
            yield self._merged(parts), parts

    def _merged(self, parts: list[Data]) -> Data:
        line = {name: parts[0][name] for name in ("type", "at", "second")}
        line |= {name: sum(part[name] for part in parts) for name in _COUNTS}
        line["stalled_s"] = max(part["stalled_s"] for part in parts)
        for name in ("failed", "latency", "pods"):
            line[name] = sum((Counter(part[name]) for part in parts), Counter())
        answers = sorted((at, pod) for part in parts for pod, at in part["first_answers"].items())
        line["first_answers"] = {pod: at for at, pod in reversed(answers) if pod not in self._pods}
        self._pods.update(line["first_answers"])
        return line


@dataclass(frozen=True, order=True)
class Reading:
    """A worker read its clocks at some moment between our question and its answer."""

    uncertainty: float
    offset: float  # What makes its monotonic clock ours.
    ahead: float  # By how much its time of day is ahead of ours.

    @classmethod
    def of(cls, asked: float, answered: float, monotonic: float, time_of_day: float) -> Reading:
        middle = (asked + answered) / 2
        return cls((answered - asked) / 2, middle - monotonic, time_of_day - middle)


def correction(used: Reading | None, readings: Sequence[Reading]) -> Reading | None:
    """The sharpest reading, if it proves the one in use wrong. So a slow network never moves a good clock."""
    best = min(readings)
    return best if used is None or abs(best.offset - used.offset) > best.uncertainty else None
