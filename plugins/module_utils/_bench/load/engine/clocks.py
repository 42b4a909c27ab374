"""Finds how a worker's clock relates to the master's. Knows nothing of Locust."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class ClockReading:
    """A worker read its clocks at some moment between our question and its answer. We assume the middle."""

    uncertainty: float  # Half the round trip.
    offset: float  # What makes its monotonic clock ours.
    ahead: float  # By how much its time of day is ahead of ours.

    @classmethod
    def of(cls, asked: float, answered: float, monotonic: float, time_of_day: float) -> ClockReading:
        middle = (asked + answered) / 2
        return cls((answered - asked) / 2, middle - monotonic, time_of_day - middle)


def correction(used: ClockReading | None, readings: Sequence[ClockReading]) -> ClockReading | None:
    """The most certain reading, if it proves the one in use wrong. So a slow network never moves a good clock."""
    best = min(readings)
    if used is None or abs(best.offset - used.offset) > best.uncertainty:
        return best
    return None
