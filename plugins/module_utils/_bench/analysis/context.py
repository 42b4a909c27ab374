"""What the figures of a run are computed from."""

from __future__ import annotations

from ..model.objective import Objective
from .autoscaler import Autoscaler
from .objective import Breaches
from .pods import find_lives
from .steps import find_steps
from .timeline import Timeline


class Context:
    """The views of one record that several figures share, each worked out once."""

    def __init__(self, timeline: Timeline, objective: Objective) -> None:
        self.timeline = timeline
        self.record = timeline.record
        self.autoscaler = Autoscaler(timeline)
        self.breaches = Breaches(timeline, objective)
        self.steps = find_steps(timeline)
        self.lives = find_lives(timeline)
        self.new_lives = [life for life in self.lives if timeline.during_load(life.marks["created"])]
