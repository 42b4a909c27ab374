"""The rate that a stage plans over time. Standard library only, since it goes to every load worker.

A stage with `rate` has one of three forms:

    constant         ramp (`to`)       curve (a replay)
    ________              ___/              __
                      ___/               __|  |_    __
                  ___/                 _|       |__|

These functions take a stage as it is recorded: a `StageLine`, or a `Stage.as_data()`.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any, NamedTuple


class Segment(NamedTuple):
    """A time, in seconds since its stage began, in which the rate is constant or changes linearly."""

    start: float
    end: float
    rate: float
    to: float

    @property
    def requests(self) -> float:
        return (self.rate + self.to) / 2 * (self.end - self.start)


def varies(stage: Mapping[str, Any]) -> bool:
    """Whether it is a ramp or a curve. Its `rate` is then only a ramp's start, or a curve's mean."""
    return "to" in stage or "curve" in stage


def planned_rate(stage: Mapping[str, Any], seconds: float) -> float:
    """The requests a second that are planned that long after the stage began. 0 for a stage with users.

    Before the stage it is the first rate, and after it the last.
    """
    if "curve" in stage:
        index = bisect_right(stage["curve"], seconds, key=itemgetter(0))
        return float(stage["curve"][max(index - 1, 0)][1])
    rate = float(stage.get("rate", 0))
    if "to" not in stage:
        return rate
    progress = min(max(seconds / stage["duration"], 0), 1)
    return float(rate + (stage["to"] - rate) * progress)


def segments(stage: Mapping[str, Any]) -> Iterator[Segment]:
    """The whole stage, in order. A stage with users has none."""
    if "curve" in stage:
        for (start, rate), (end, _) in pairwise(chain(stage["curve"], [(stage["duration"], 0)])):
            yield Segment(start, end, rate, rate)
    elif "rate" in stage:
        yield Segment(0, stage["duration"], stage["rate"], stage.get("to", stage["rate"]))


def peak_rate(stage: Mapping[str, Any]) -> float:
    return max((max(segment.rate, segment.to) for segment in segments(stage)), default=0)


def planned_requests(stage: Mapping[str, Any]) -> float:
    """The integral of the rate."""
    return sum(segment.requests for segment in segments(stage))
