"""How long a benchmark is going to take."""

from __future__ import annotations

from collections.abc import Sequence

from ..model.resolution import SYNC_PERIOD_SECONDS
from .plan import Plan

# Removing a namespace, and starting pods whose image is at hand.
_DEPLOYING_SECONDS = 10
# A new pod needs two readings, and then a sync of the HPA.
_PERIODS_UNTIL_STEADY = 3


def load_seconds(plan: Plan, indexes: Sequence[int]) -> float | None:
    """Of those runs. None if a locustfile's shape decides it."""
    loads = [plan.variants[plan.runs[index].variant].settings.load.stages for index in indexes]
    if not all(loads):
        return None
    return float(sum(stage["duration"] for stages in loads for stage in stages or ()))


def setup_seconds(plan: Plan) -> float:
    """A guess at the time around one run's load."""
    period = plan.settings.provider.longest_period or SYNC_PERIOD_SECONDS
    return _DEPLOYING_SECONDS + _PERIODS_UNTIL_STEADY * period


def duration(seconds: float) -> str:
    """As roughly as an estimate deserves."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
