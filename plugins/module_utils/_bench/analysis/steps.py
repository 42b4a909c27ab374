"""The jumps of the load to a constant level, each of which is a step that the cluster has to answer."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from ..model.figures import Direction
from ..model.lines import StageLine
from ..model.rates import peak_rate, planned_rate, varies
from ..model.reasons import Code
from .missing import MissingError
from .timeline import Timeline

LoadShape = Literal["steps", "curve"]

# A load with more steps than this is a curve that was written as stages.
MAX_CLEAN_STEPS = 12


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
    if "curve" in stage:
        return f"up to {peak_rate(stage):.4g}/s"
    if "to" in stage:
        return f"{stage['rate']:g} to {stage['to']:g}/s"
    unit = "/s" if "rate" in stage else " users"
    return f"{level(stage):g}{unit}"


def find_steps(timeline: Timeline) -> list[Step]:
    """The steps in order of time. A ramp or a replay is none.

    The first stage is a warm-up if the load rises after it. Otherwise it is a step, up from nothing.
    """
    stages = timeline.record.stages
    if not stages:
        return []
    first = stages[0]
    changes = [(_as_it_ended(before), after) for before, after in pairwise(stages) if _changes(before, after)]
    is_warm_up = bool(changes) and _highest_level(changes[0][1]) > level(first)
    if level(first) and not is_warm_up and not varies(first):
        changes.insert(0, (_constant(first, 0), first))
    jumps = ((before, after) for before, after in changes if not varies(after) and level(before) != level(after))
    return [Step(before, after, next_change(timeline, after["number"])) for before, after in jumps]


def load_shape(timeline: Timeline, steps: list[Step]) -> LoadShape:
    is_curve = len(steps) > MAX_CLEAN_STEPS or any(map(varies, timeline.record.stages))
    return "curve" if is_curve else "steps"


def jump(before: StageLine, after: StageLine) -> float:
    """By how much the load changes as one stage follows the other."""
    first = planned_rate(after, 0) if varies(after) else level(after)
    return first - level(_as_it_ended(before))


def _changes(before: StageLine, after: StageLine) -> bool:
    return varies(after) or jump(before, after) != 0


def _highest_level(stage: StageLine) -> float:
    return peak_rate(stage) if varies(stage) else level(stage)


def _as_it_ended(stage: StageLine) -> StageLine:
    return _constant(stage, planned_rate(stage, stage["duration"])) if varies(stage) else stage


def _constant(stage: StageLine, load: float) -> StageLine:
    """A stage of the same kind, with that load throughout."""
    constant: StageLine = {"type": "stage", "at": stage["at"], "number": stage["number"]}
    if "rate" in stage:
        constant["rate"] = load
    else:
        constant["users"] = int(load)
    return constant


def next_change(timeline: Timeline, number: int) -> float:
    """When, after that stage began, the load next changed or a disruption came; else the end of the load."""
    disrupted = {line["stage"] for line in timeline.record.disruptions}
    stages = timeline.record.stages
    index = next(index for index, stage in enumerate(stages) if stage["number"] == number)
    for before, after in pairwise(stages[index:]):
        if _changes(before, after) or after["number"] in disrupted:
            return after["at"]
    return max(timeline.end, stages[index]["at"])  # A run may be killed in a stage's first second.
