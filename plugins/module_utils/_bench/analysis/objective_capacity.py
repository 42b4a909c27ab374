"""What one pod can serve within the objective. SPEC's demand is the fewest pods that would meet the objective.

A run shows only bounds. Here a pod served 20 requests a second well, and missed the objective at 30:

    load for each Ready pod   5     30   30   20   20
    objective                 met   ##########     met            so its capacity lies from 20 to 30
"""

from __future__ import annotations

import math
import statistics
from typing import NamedTuple

from ..model.reasons import Code
from .context import Context
from .missing import MissingError
from .requests import offered_in

# A load tells something once it has lasted this long. A queue hides an overload for a few seconds.
_HOLD_SECONDS = 10
# The capacity is less than a load that was too much, so that load demands another pod.
_JUST_BELOW = 0.9999


class Bounds(NamedTuple):
    low: float
    high: float  # Infinite if no load was too much.


def capacity_by_objective(context: Context) -> Bounds:
    """In requests a second, or under a stage with users in users."""
    timeline = context.timeline
    loads = _loads_per_pod(context)
    outside = [False] * len(loads)
    for window in context.breaches.windows:
        for second in window.seconds:
            if second < len(loads):
                outside[second] = window.cause is not None

    served, missed = [], []
    for first in range(len(loads) - _HOLD_SECONDS + 1):
        held = slice(first, first + _HOLD_SECONDS)
        start = timeline.start + first
        if timeline.has_gap("pod", start, start + _HOLD_SECONDS):
            continue
        if not any(outside[held]):
            served.append(statistics.fmean(loads[held]))
        # Only a breach's beginning counts. Later the pods also work off what has queued.
        elif all(outside[held]) and (first == 0 or not outside[first - 1]):
            missed.append(max(loads[held]) * _JUST_BELOW)

    low = max(served, default=0)
    if not low:
        text = f"no load was served within the objective for {_HOLD_SECONDS} s, so give a pod's capacity"
        raise MissingError(Code.CAPACITY_UNKNOWN, text)
    return Bounds(low, min((load for load in missed if load >= low), default=math.inf))


def _loads_per_pod(context: Context) -> list[float]:
    """By whole second of the load."""
    timeline = context.timeline
    stages = iter(timeline.stages())
    stage, stage_end = next(stages, (None, math.inf))
    loads = []
    for line in context.record.load[: timeline.whole_seconds]:
        while line["at"] - 0.5 > stage_end:
            stage, stage_end = next(stages, (stage, math.inf))
        load = line["locust"].get("User_Count", 0) if stage and "users" in stage else offered_in(line)
        loads.append(load / max(timeline.ready.peak(line["at"] - 1, line["at"]), 1))
    return loads
