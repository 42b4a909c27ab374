"""Shapes of open-loop load: when each request is due. Standard library only, since it goes to every load worker."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Protocol

from .stages import Stage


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


class ConstantRate:
    """Evenly spaced requests, the first at `start`. Four a second for one second are due at 0, 0.25, 0.5 and 0.75."""

    def __init__(self, start: float, duration: float, rate: float) -> None:
        self._start = start
        self._rate = rate
        self._count = math.ceil(rate * duration - 1e-9)  # In floats, 1.1 * 50 is a little over 55.

    def due(self, n: int) -> float | None:
        if n >= self._count:
            return None
        return self._start + n / self._rate


def shapes_of(stages: Iterable[Stage]) -> list[Shape]:
    """The open-loop load of a run, in order. A shape may span several stages, and a stage with users has none."""
    shapes: list[Shape] = []
    start = 0.0
    for stage in stages:
        if stage.rate:
            shapes.append(ConstantRate(start, stage.duration, stage.rate))
        start += stage.duration
    return shapes


def due_times(shape: Shape, worker: int = 0, workers: int = 1) -> Iterator[float]:
    """When each of one worker's requests is due, in seconds since the load began."""
    n = worker
    while (due := shape.due(n)) is not None:
        yield due
        n += workers
