"""The changes of the load, each of which is a step that the cluster has to answer."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from ..model.figures import Direction
from ..model.lines import StageLine
from ..model.reasons import Code
from .missing import MissingError
from .timeline import Timeline


@dataclass(frozen=True)
class Step:
    """A change of the load. It lasts until the next one, or until a disruption, whose effects are not the step's."""

    before: StageLine
    after: StageLine
    end: float

    @property
    def stage(self) -> int:
        return self.after["number"]

    @property
    def start(self) -> float:
        return self.after["at"]

    @property
    def up(self) -> bool:
        return level(self.after) > level(self.before)

    @property
    def direction(self) -> Direction:
        return "up" if self.up else "down"

    def along(self, change: float) -> float:
        """The change in the step's direction: positive if it went the way that the load did."""
        return change if self.up else -change

    def require_time(self) -> None:
        """Give up a figure if the run was killed as the step began."""
        if self.end <= self.start:
            raise MissingError(Code.RUN_ENDED, "the run ended first")


def level(stage: StageLine) -> float:
    """The stage's rate, or its users."""
    return float(stage["rate"] if "rate" in stage else stage["users"])


def describe_load(stage: StageLine) -> str:
    unit = "/s" if "rate" in stage else " users"
    return f"{level(stage):g}{unit}"


def find_steps(timeline: Timeline) -> list[Step]:
    """The steps in order of time.

    The first stage is a warm-up if the load rises after it. Otherwise it is a step, up from nothing.
    """
    stages = timeline.record.stages
    if not stages:
        return []
    first = stages[0]
    changes = [(before, after) for before, after in pairwise(stages) if level(before) != level(after)]
    is_warm_up = bool(changes) and level(changes[0][1]) > level(first)
    if level(first) and not is_warm_up:
        changes.insert(0, (_without_load(first), first))
    return [Step(before, after, next_change(timeline, after["number"])) for before, after in changes]


def _without_load(stage: StageLine) -> StageLine:
    idle = stage.copy()
    if "rate" in idle:
        idle["rate"] = 0
    else:
        idle["users"] = 0
    return idle


def next_change(timeline: Timeline, number: int) -> float:
    """When, after that stage began, the load next changed or a disruption came; else the end of the load."""
    disrupted = {line["stage"] for line in timeline.record.disruptions}
    stages = timeline.record.stages
    index = next(index for index, stage in enumerate(stages) if stage["number"] == number)
    for before, after in pairwise(stages[index:]):
        if level(before) != level(after) or after["number"] in disrupted:
            return after["at"]
    return max(timeline.end, stages[index]["at"])  # A run may be killed in a stage's first second.
