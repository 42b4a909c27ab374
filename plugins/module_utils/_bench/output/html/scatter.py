"""A plot of one figure against another. It is plain HTML, so that its points can be links."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...model import words

_MAX_INTERVALS = 5
# The labels of points that are closer than this, in percent of the plot, would cover each other.
_LABEL_ROOM = 6


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    colour: str
    title: str
    label: str = ""  # A point with a label is drawn larger.
    link: str | None = None
    is_lower_bound: bool = False
    is_faint: bool = False


@dataclass(frozen=True)
class Placed:
    point: Point
    x_percent: float
    y_percent: float
    shift: int  # How many other labels lie where its own would.


@dataclass(frozen=True)
class Tick:
    percent: float
    text: str


@dataclass(frozen=True)
class Scatter:
    x_title: str
    y_title: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    placed: list[Placed]
    allowed_percent: float


def scatter(points: Sequence[Point], x_title: str, y_title: str, *, x_unit: str = "", allowed_x: float = 0) -> Scatter:
    """Both axes begin at 0. The part up to `allowed_x` is shaded."""
    xs = _round_values(max([allowed_x, *(point.x for point in points)]))
    ys = _round_values(max(point.y for point in points))
    placed: list[Placed] = []
    for point in points:
        x, y = _percent(point.x, xs), _percent(point.y, ys)
        near = (each for each in placed if max(abs(each.x_percent - x), abs(each.y_percent - y)) < _LABEL_ROOM)
        placed.append(Placed(point, x, y, shift=sum(bool(each.point.label) for each in near)))
    return Scatter(x_title, y_title, _ticks(xs, x_unit), _ticks(ys, ""), placed, _percent(allowed_x, xs))


def _round_values(highest: float) -> list[float]:
    """From 0 to just above `highest`, in steps of 1, 2 or 5 times a power of ten."""
    least = (highest or 4) * 1.05 / _MAX_INTERVALS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    return [index * step for index in range(math.ceil(least * _MAX_INTERVALS / step) + 1)]


def _percent(value: float, axis: list[float]) -> float:
    return round(100 * value / axis[-1], 2)


def _ticks(axis: list[float], unit: str) -> list[Tick]:
    return [Tick(_percent(value, axis), words.unbroken(value, unit)) for value in axis]
