"""The changes of the load, each of which is a step that the cluster has to answer."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from ..model.record import Line
from .timeline import Timeline


@dataclass(frozen=True)
class Step:
    """It lasts until the next one, or until a disruption, whose pods and failures are not the step's."""

    before: Line
    after: Line
    end: float

    @property
    def start(self) -> float:
        return float(self.after["at"])

    @property
    def up(self) -> bool:
        return level(self.after) > level(self.before)

    @property
    def sign(self) -> int:
        return 1 if self.up else -1


def level(stage: Line) -> float:
    return float(stage["rate"] if "rate" in stage else stage["users"])


def words(stage: Line) -> str:
    return f"{level(stage):g}{'/s' if 'rate' in stage else ' users'}"


def steps(timeline: Timeline) -> list[Step]:
    """The first stage is a warm-up if the load rises after it. Otherwise it is a step, up from nothing."""
    stages = timeline.record["stage"]
    changes = [(before, after) for before, after in pairwise(stages) if level(before) != level(after)]
    if stages and level(stages[0]) and not (changes and level(changes[0][1]) > level(stages[0])):
        changes.insert(0, ({"rate" if "rate" in stages[0] else "users": 0}, stages[0]))
    return [Step(before, after, next_upset(timeline, after["number"])) for before, after in changes]


def next_upset(timeline: Timeline, number: int) -> float:
    """When, after that stage began, the load next changed or a disruption came; else the end of the load."""
    disrupted = {line["stage"] for line in timeline.record["disruption"]}
    stages = timeline.record["stage"]
    since = next(index for index, stage in enumerate(stages) if stage["number"] == number)
    for before, after in pairwise(stages[since:]):
        if level(before) != level(after) or after["number"] in disrupted:
            return float(after["at"])
    return max(timeline.end, float(stages[since]["at"]))  # A run may be killed in a stage's first second.
