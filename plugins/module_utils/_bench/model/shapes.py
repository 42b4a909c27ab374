"""Shapes of open-loop load: when each request is due. Standard library only, since it goes to every load worker."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator
from typing import Protocol

from .rates import Segment, planned_requests, segments
from .stages import Stage, StageData

# Of a request. In floats, 1.1 * 50 is a little over 55.
_ROUNDING = 1e-6


class Shape(Protocol):
    """A schedule of requests, which are numbered from 0.

    Workers share a schedule without talking to each other. Each builds the same shapes from the same stages, and
    worker i of k sends the requests i, i + k, i + 2k and so on. With two workers and a rising rate:

        request    0           1       2     3   4  5
        due        |-----------|-------|-----|---|--|--> seconds
        worker     0           1       0     1   0  1

    So an answer may depend on `n` and on the stages alone, and a random shape takes its seed from them.
    For a rate that varies, request n is due when the integral of the rate reaches n.
    """

    def due(self, n: int) -> float | None:
        """When request `n` is due, in seconds since the load began. None if the shape ends before it.

        A later request is never due earlier. Each call has a larger `n` than the last, so a shape may keep its place
        in a curve or a random sequence. It is called for every request, and must be quick.
        """


class _Integral:
    """Finds when the integral of a stage's rate reaches an amount. Each amount is at least the last one."""

    def __init__(self, start: float, stage: StageData) -> None:
        self._start = start
        self._segments = [segment for segment in segments(stage) if segment.requests]
        self._index = 0
        self._before = 0.0  # The requests of the segments before that index.

    def reaches(self, amount: float) -> float:
        segment = self._segments[self._index]
        while amount >= self._before + segment.requests - _ROUNDING and self._index + 1 < len(self._segments):
            self._before += segment.requests
            self._index += 1
            segment = self._segments[self._index]
        return self._start + segment.start + _seconds_into(segment, amount - self._before)


def _seconds_into(segment: Segment, amount: float) -> float:
    """Solves rate * t + slope * t^2 / 2 = amount: the amount, over the mean of the first rate and the rate at t."""
    if amount <= 0:
        return 0
    slope = (segment.to - segment.rate) / (segment.end - segment.start)
    rate_then = math.sqrt(max(segment.rate**2 + 2 * slope * amount, 0))
    return min(2 * amount / (segment.rate + rate_then), segment.end - segment.start)


class EvenArrivals:
    """A request each time that the integral has grown by one. Four a second are due at 0, 0.25, 0.5 and 0.75.

    `first` is what the stages before have left to go until the next request, from 0 to below 1.
    """

    def __init__(self, integral: _Integral, count: int, first: float) -> None:
        self._integral = integral
        self._count = count
        self._first = first

    def due(self, n: int) -> float | None:
        return self._integral.reaches(self._first + n) if n < self._count else None


class PoissonArrivals:
    """A Poisson process, given its number of requests. Each falls at random, in proportion to the rate.

    That is `count` uniform draws over the integral, sorted. They are made in order, so that none is stored: the
    smallest of k uniform draws leaves the share U^(1/k) of the range above it, where U is one more uniform draw.
    """

    def __init__(self, integral: _Integral, count: int, requests: float, seed: str) -> None:
        self._integral = integral
        self._count = count
        self._requests = requests
        self._random = random.Random(seed)
        self._drawn = 0
        self._share_left = 1.0

    def due(self, n: int) -> float | None:
        if n >= self._count:
            return None
        while self._drawn <= n:
            self._share_left *= self._random.random() ** (1 / (self._count - self._drawn))
            self._drawn += 1
        return self._integral.reaches((1 - self._share_left) * self._requests)


def shapes_of(stages: Iterable[Stage]) -> list[Shape]:
    """The open-loop load of a run, in order. A stage with users has none.

    A stage's fraction of a request carries over to the next, so the run sends its integral, rounded up once.
    """
    shapes: list[Shape] = []
    start = 0.0
    planned = 0.0  # Requests of the stages so far.
    for position, stage in enumerate(stages):
        data = stage.as_data()
        requests = planned_requests(data)
        scheduled = math.ceil(planned - _ROUNDING)
        count = math.ceil(planned + requests - _ROUNDING) - scheduled
        if count and stage.arrivals == "poisson":
            shapes.append(PoissonArrivals(_Integral(start, data), count, requests, f"{stage.seed or 0}/{position}"))
        elif count:
            shapes.append(EvenArrivals(_Integral(start, data), count, max(scheduled - planned, 0)))
        start += stage.duration
        planned += requests
    return shapes


def due_times(shape: Shape, worker: int = 0, workers: int = 1) -> Iterator[float]:
    """When each of one worker's requests is due, in seconds since the load began."""
    n = worker
    while (due := shape.due(n)) is not None:
        yield due
        n += workers
