"""What the figures of a run are computed from."""

from __future__ import annotations

from ..model.objective import Objective
from .autoscaler import Autoscaler
from .cpu import Cpu
from .interferences import Interferences
from .moves import find_moves
from .objective import Breaches
from .offered import planned_load
from .pods import find_lives
from .steps import find_steps, load_shape
from .timeline import Timeline


class Context:
    """The views of one record that several figures share, each worked out once."""

    def __init__(self, timeline: Timeline, objective: Objective) -> None:
        self.timeline = timeline
        self.record = timeline.record
        self.autoscaler = Autoscaler(timeline)
        self.breaches = Breaches(timeline, objective)
        self.cpu = Cpu(timeline, self.autoscaler.max_lag)
        self.load = planned_load(timeline)
        self.steps = find_steps(timeline)
        self.load_shape = load_shape(timeline, self.steps)
        self.lives = find_lives(timeline)
        self.new_lives = [life for life in self.lives if timeline.during_load(life.marks["created"])]
        self.moves = find_moves(timeline)
        self.interferences = Interferences(timeline, self.autoscaler, self.moves, self.lives)
