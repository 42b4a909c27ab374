"""A value that changes in steps, such as the number of Ready pods."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise


class Curve:
    """Zero before its first point. Points come in order of time, and of several at one time the last counts."""

    def __init__(self, points: Iterable[tuple[float, float]]) -> None:
        self._times: list[float] = [float("-inf")]
        self._values: list[float] = [0]
        for at, value in dict(points).items():
            if value != self._values[-1]:
                self._times.append(at)
                self._values.append(value)

    def at(self, moment: float) -> float:
        return self._values[bisect_right(self._times, moment) - 1]

    def pieces(self, start: float, end: float) -> Iterator[tuple[float, float, float]]:
        """From when, until when, and the value."""
        index = bisect_right(self._times, start)
        while index < len(self._times) and self._times[index] < end:
            yield start, self._times[index], self._values[index - 1]
            start, index = self._times[index], index + 1
        yield start, end, self._values[index - 1]

    def changes(self, start: float, end: float) -> list[tuple[float, float]]:
        """When it moved, and by how much."""
        return [(after[0], after[2] - before[2]) for before, after in pairwise(self.pieces(start, end))]

    def area(self, start: float, end: float) -> float:
        return sum((until - since) * value for since, until, value in self.pieces(start, end))

    def peak(self, start: float, end: float) -> float:
        return max(value for _, _, value in self.pieces(start, end))

    def __sub__(self, other: Curve) -> Curve:
        return Curve((at, self.at(at) - other.at(at)) for at in sorted({*self._times[1:], *other._times[1:]}))
