"""How far a reading can stray under a load that stays the same. Within that, it does not show a change of the load."""

from __future__ import annotations

import math

from .context import Context

# A reading has moved with the load if it changed by more than this share. Less may be noise.
NOISE = 0.1
_CHANCE_DEVIATIONS = 2


def highest_reading(context: Context, load: float, at: float) -> float:
    """The most that a reading at that moment may make of the load."""
    return load + _margin(context, load, at)


def lowest_reading(context: Context, load: float, since: float, at: float) -> float:
    """The least that a reading of the time from `since` may make of it. A request that fails may have cost no work."""
    served = load * (1 - failed_share(context, since, at))
    return served - _margin(context, served, at)


def _margin(context: Context, load: float, at: float) -> float:
    margin = load * NOISE
    if any("arrivals" in stage for stage in context.record.stages if stage["at"] <= at):
        # The count of Poisson arrivals in a reading's window has its root as standard deviation.
        margin += _CHANCE_DEVIATIONS * math.sqrt(load / context.autoscaler.resolution)
    return margin


def failed_share(context: Context, start: float, end: float) -> float:
    """The highest in any window of a reading within that time."""
    first, last = (max(int(moment - context.timeline.start), 0) for moment in (start, end))
    seconds, window = context.breaches.due[first:last], math.ceil(context.autoscaler.resolution)
    highest = 0.0
    for index, second in enumerate(seconds):
        if second.failed:
            within = seconds[max(index + 1 - window, 0) : index + 1]
            failed = sum(each.failed for each in within)
            highest = max(highest, failed / (failed + sum(each.ok for each in within)))
    return highest
