"""The load that the stages planned, over time: requests a second, or users."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..model.lines import StageLine
from ..model.rates import planned_rate
from .curve import Curve
from .timeline import ROUNDING_SECONDS, Timeline

# From when which load holds.
Level = tuple[float, float]


def levels_by_stage(timeline: Timeline) -> Iterator[list[Level]]:
    """Each list begins at its stage's start. A ramp, and users that are being started, have a level for each second."""
    users = 0.0
    for stage, end in timeline.stages():
        seconds = max(math.ceil(end - stage["at"] - ROUNDING_SECONDS), 1)
        if "rate" in stage:
            levels, users = _rates(stage, seconds), 0
        else:
            levels = list(_users(stage, seconds, users))
            users = levels[-1][1]
        yield [(stage["at"] + offset, load) for offset, load in levels]


def planned_load(timeline: Timeline) -> Curve:
    return Curve(level for levels in levels_by_stage(timeline) for level in levels)


def _rates(stage: StageLine, seconds: int) -> list[Level]:
    if "curve" in stage:
        return [(offset, rate) for offset, rate in stage["curve"] if offset < seconds]
    if "to" in stage:
        return [(second, planned_rate(stage, second + 0.5)) for second in range(seconds)]
    return [(0, stage["rate"])]


def _users(stage: StageLine, seconds: int, users: float) -> Iterator[Level]:
    goal, spawn_rate = stage["users"], stage.get("spawn_rate", math.inf)
    for second in range(seconds):
        users = min(max(goal, users - spawn_rate), users + spawn_rate)
        yield second, users
        if users == goal:
            return
