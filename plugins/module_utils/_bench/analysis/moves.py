"""Each change of spec.replicas under load: who made it, and which pods it added or removed."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from ..._kube.resources import dig
from ..model.figures import Direction
from ..model.lines import HpaLine
from .autoscaler import Autoscaler
from .pods import Life, Mark
from .timeline import ORDER_SECONDS, Timeline
from .zero import is_kedas

Cause = Literal["autoscaler", "other"]

# The field manager of Kubernetes' own HPA controller. A provider's controller may have another name.
_HPA_MANAGER = "kube-controller-manager"


@dataclass(frozen=True)
class Move:
    at: float
    before: int
    after: int
    cause: Cause | None  # None if the HPA's word on it may have been missed.
    by: str | None  # The field manager, such as kubectl.
    told_at: float  # When the HPA's status told of it. Else `at`.
    undone_at: float  # When the replicas next moved the other way. Infinite if they never did.
    by_keda: bool = False  # From or to zero, in which the HPA has no part.

    @property
    def up(self) -> bool:
        return self.after > self.before

    @property
    def direction(self) -> Direction:
        return "up" if self.up else "down"

    def along(self, change: float) -> float:
        """The change in the move's direction: positive if it went the way that the replicas did."""
        return change if self.up else -change


def find_moves(timeline: Timeline) -> list[Move]:
    """The moves under load, in order of time."""
    changes = [pair for pair in pairwise(timeline.record.targets) if pair[0]["desired"] != pair[1]["desired"]]
    moves: list[Move] = []
    for earlier, line in reversed(changes):
        at, before, after = line["at"], earlier["desired"], line["desired"]
        following = moves[-1] if moves else None
        status = _statuses(timeline, at, following.at if following else math.inf)
        told = next((each for each in status if _tells_of(each, after)), None)
        by = line.get("scaled_by")
        is_like_kedas = is_kedas(timeline, at, before, after)
        cause = _cause(timeline, at, status, by, told=told is not None or is_like_kedas)
        told_at = max(told["at"], at) if told else at
        undone_at = math.inf
        if following:
            undone_at = following.undone_at if following.up == (after > before) else following.at
        moves.append(Move(at, before, after, cause, by, told_at, undone_at, is_like_kedas and cause != "other"))
    return [move for move in reversed(moves) if timeline.during_load(move.at)]


def _statuses(timeline: Timeline, start: float, end: float) -> list[HpaLine]:
    """The HPA's status at `start`, and each one up to `end`. A rescale that repeats the last one writes no new line."""
    lines = timeline.record.hpas
    first = bisect_right(lines, start, key=lambda line: line["at"])
    last = bisect_left(lines, end, key=lambda line: line["at"])
    return lines[max(first - 1, 0) : last]


def _tells_of(line: HpaLine, replicas: int) -> bool:
    """Whether the HPA says that it has scaled to that many.

    Its desired replicas alone do not tell, since it adopts a count that somebody else set, if that suits the load.
    """
    reason = dig(line["conditions"], "AbleToScale", "reason", default="SucceededRescale")
    return line.get("desired") == replicas and reason == "SucceededRescale"


def _cause(timeline: Timeline, at: float, statuses: list[HpaLine], by: str | None, *, told: bool) -> Cause | None:
    """By the field manager if it is a known one, else by whether the HPA's status told of the move."""
    if by and by.startswith("kubectl"):
        return "other"
    if told or by == _HPA_MANAGER:
        return "autoscaler"
    if all(line.get("desired") is None for line in statuses):  # Nothing speaks against the autoscaler.
        return "autoscaler"
    status_due = at + Autoscaler.status_delay
    killed = timeline.record.load_end is None and status_due > timeline.end
    if killed or timeline.has_gap("hpa", at, status_due) or timeline.has_gap("target", at, at):
        return None
    return "other"


class MovedPods:
    """Tells which pods a move added or removed. Pods come and go in the order in which they were asked for.

    Example: 2 pods exist of 3 that are wanted, and the replicas move to 5. The next pod is the one that was owed, and
    the two after it are the move's.
    """

    def __init__(self, timeline: Timeline, lives: Sequence[Life]) -> None:
        self._timeline = timeline
        self._in_order: dict[Mark, list[Life]] = {
            "created": list(lives),
            "leaving": sorted((life for life in lives if "leaving" in life.marks), key=lambda life: life.at("leaving")),
        }

    def expected(self, move: Move) -> int:
        """How many it had to add or remove. That is fewer than it moved by, if it undid a move that was under way."""
        return max(abs(move.after - move.before) + min(self._owed(move), 0), 0)

    def of(self, move: Move) -> list[Life]:
        mark: Mark = "created" if move.up else "leaving"
        lives = self._in_order[mark]
        first = bisect_left(lives, move.at - ORDER_SECONDS, key=lambda life: life.at(mark)) + max(self._owed(move), 0)
        return [life for life in lives[first : first + self.expected(move)] if life.at(mark) < move.undone_at]

    def _owed(self, move: Move) -> int:
        """The pods that had yet to come, or to go, in the move's direction."""
        return int(move.along(move.before - self._timeline.active.at(move.at - ORDER_SECONDS)))
