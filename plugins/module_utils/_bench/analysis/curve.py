"""A value that changes in steps, such as the number of Ready pods."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple


class Piece(NamedTuple):
    """A time in which a curve kept its value."""

    start: float
    end: float
    value: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Curve:
    """Zero before its first point. Points come in order of time, and of several at one time the last counts."""

    def __init__(self, points: Iterable[tuple[float, float]]) -> None:
        self._times: list[float] = [-math.inf]
        self._values: list[float] = [0]
        for at, value in dict(points).items():
            if value != self._values[-1]:
                self._times.append(at)
                self._values.append(value)

    def at(self, moment: float) -> float:
        return self._values[bisect_right(self._times, moment) - 1]

    def pieces(self, start: float, end: float) -> Iterator[Piece]:
        """The pieces from `start` to `end`. There is always at least one."""
        index = bisect_right(self._times, start)
        while index < len(self._times) and self._times[index] < end:
            yield Piece(start, self._times[index], self._values[index - 1])
            start = self._times[index]
            index += 1
        yield Piece(start, end, self._values[index - 1])

    def changes(self, start: float, end: float) -> list[tuple[float, float]]:
        """When it moved, and by how much."""
        return [(after.start, after.value - before.value) for before, after in pairwise(self.pieces(start, end))]

    def area(self, start: float, end: float) -> float:
        return sum(piece.seconds * piece.value for piece in self.pieces(start, end))

    def mean(self, start: float, end: float) -> float:
        return self.area(start, end) / (end - start) if end > start else self.at(start)

    def peak(self, start: float, end: float) -> float:
        return max(piece.value for piece in self.pieces(start, end))

    def __sub__(self, other: Curve) -> Curve:
        moments = sorted({*self._times[1:], *other._times[1:]})
        return Curve((at, self.at(at) - other.at(at)) for at in moments)
