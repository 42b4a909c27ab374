"""Each change of the wanted replicas, under any load: how long after the load called for it, and until it was done.

Up, along the added pod that was Ready last:

    called     seen       at       created    scheduled   started         ready
      |---------|---------|----------|-----------|----------|---------------|
        metrics  deciding   creating   node_wait   starting   turning_ready
      |------ lag_s ----->|------------------ last_ready_s ---------------->|
      |------------------------------- total_s ---------------------------->|

Down, `removing` follows `deciding`, until the last surplus pod is gone. call.py finds `called` and `seen`.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from functools import partial

from ..model.figures import Direction
from ..model.reasons import Code, Explained, Reason
from . import pods
from .call import Call
from .context import Context
from .decision import Decision
from .interferences import disruption_times
from .missing import MissingError, Reasons
from .moves import Cause, Move, MovedPods
from .pods import Life, Mark
from .response import Response
from .steps import MAX_CLEAN_STEPS
from .timeline import ORDER_SECONDS

_CAUSE_UNKNOWN = Reason(Code.WATCH_GAP, "the HPA's status was not seen at that time")


class ScalingSummary(Explained):
    at_s: float
    direction: Direction
    replicas_before: int
    replicas_after: int
    cause: Cause | None
    metric: str | None  # The one that led.
    lag_s: float | None
    lag_estimated: bool
    first_ready_s: float | None  # These three count from `at_s`.
    last_ready_s: float | None
    scaled_down_s: float | None
    total_s: float | None
    phases: dict[str, float | None]  # Those of its direction, in order.


def find_scalings(context: Context, response: Response, decisions: Sequence[Decision]) -> list[Scaling]:
    """`decisions` are those of the steps. The points of a curve are too small and too close to be told apart."""
    moved = MovedPods(context.timeline, context.lives)
    by_first_move = {each.first_move: each for each in decisions} if len(decisions) <= MAX_CLEAN_STEPS else {}
    return [
        Scaling(context, move, Call(context, response, move, by_first_move.get(move.at)), moved)
        for move in context.moves
    ]


class Scaling:
    def __init__(self, context: Context, move: Move, call: Call, moved: MovedPods) -> None:
        self._context, self._timeline = context, context.timeline
        self._move, self._call = move, call
        self._pods, self._expected = moved.of(move), moved.expected(move)

    def summary(self) -> ScalingSummary:
        move, reasons = self._move, Reasons()

        def time_until(key: str, moment: Callable[[], float]) -> float | None:
            return reasons.figure(key, lambda: max(moment() - move.at, 0))

        if move.cause is None:
            reasons.add("cause", _CAUSE_UNKNOWN)
        lag = reasons.figure("lag_s", lambda: move.at - self._called())
        return {
            "at_s": self._timeline.offset(move.at),
            "direction": move.direction,
            "replicas_before": move.before,
            "replicas_after": move.after,
            "cause": move.cause,
            "metric": self._call.metric() if move.cause == "autoscaler" else None,
            "lag_s": lag,
            "lag_estimated": lag is not None and self._call.estimated,
            "first_ready_s": time_until("first_ready_s", self._first_ready),
            "last_ready_s": time_until("last_ready_s", self._last_ready),
            "scaled_down_s": time_until("scaled_down_s", self._scaled_down),
            "total_s": reasons.figure("total_s", self._total),
            "phases": {key: reasons.figure(key, compute) for key, compute in self._phases().items()},
            **reasons.explained(),
        }

    def least_seconds(self) -> float:
        """What a scaling up is known to have taken, even if its call or its end is not known."""
        start = self._move.at
        with contextlib.suppress(MissingError):
            start = self._called()
        given_up = min(self._move.undone_at, self._timeline.end)
        ends = [life.marks.get("ready", min(life.at("leaving"), self._timeline.end)) for life in self._pods]
        if len(ends) < self._expected:
            ends.append(given_up)
        return max(ends, default=self._move.at) - start

    def _require_time(self) -> None:
        """A move that a watch gap hid was seen later than it happened."""
        self._timeline.require_watch("target", self._move.at, self._move.at)

    def _called(self) -> float:
        self._require_time()
        if self._move.cause is None:
            raise MissingError(_CAUSE_UNKNOWN.code, _CAUSE_UNKNOWN.text)
        if self._move.cause == "other":
            raise MissingError(Code.NOT_APPLICABLE, "the HPA did not make this change")
        return self._call.called()

    def _seen(self) -> float:
        self._called()
        return self._call.seen()

    def _total(self) -> float:
        done = self._last_ready() if self._move.up else self._scaled_down()
        return max(done, self._move.at) - self._called()

    # --- Its pods

    def _own_pods(self, *, up: bool) -> list[Life]:
        """The pods that it added or removed, at least one. Gives up a figure if they may have another cause."""
        move = self._move
        if up != move.up:
            raise MissingError(Code.NOT_APPLICABLE, "the replicas rose" if move.up else "the replicas fell")
        self._require_time()
        start = move.at - ORDER_SECONDS
        end = max([move.at, *(life.at("created" if up else "leaving") for life in self._pods)])
        self._timeline.require_watch("pod", start, end if self._complete else min(move.undone_at, self._timeline.end))
        self._context.interferences.rule_out_for_pods(start, end)
        if any(began <= end and start <= ended for began, ended in disruption_times(self._timeline)):
            raise MissingError(Code.AMBIGUOUS_CAUSE, "pods were being evicted and replaced at the same time")
        if any(start - ORDER_SECONDS <= other.at < move.at and other.up != up for other in self._context.moves):
            raise MissingError(Code.AMBIGUOUS_CAUSE, "the replicas had moved the other way a moment before")
        if not self._expected:
            raise MissingError(Code.NOT_APPLICABLE, "it only undid a change that was still under way")
        if not self._pods and up:
            raise MissingError(Code.POD_NOT_CREATED, "no pod was created")
        return self._pods

    @property
    def _complete(self) -> bool:
        return len(self._pods) == self._expected

    def _first_ready(self) -> float:
        first = min(self._own_pods(up=True), key=lambda life: life.at("ready"))
        self._timeline.require_watch("pod", self._move.at, first.marks.get("ready", self._timeline.end))
        return first.require("ready")

    def _last_pod(self) -> Life:
        """The added pod that was Ready last, or else one that got least far."""
        added = self._own_pods(up=True)
        if not self._complete:
            text = f"only {len(added)} of the {self._expected} wanted pods were created"
            raise MissingError(Code.POD_NOT_CREATED, text)
        return max(added, key=lambda life: (life.at("ready"), life.at("started"), life.at("scheduled")))

    def _last_ready(self) -> float:
        last = self._last_pod()
        self._timeline.require_watch("pod", self._move.at, last.marks.get("ready", self._timeline.end))
        if never := sum("ready" not in life.marks for life in self._pods):
            raise MissingError(Code.POD_NOT_READY, f"{never} of the {len(self._pods)} added pods never became Ready")
        return last.at("ready")

    def _scaled_down(self) -> float:
        gone = [life.marks["gone"] for life in self._own_pods(up=False) if "gone" in life.marks]
        if len(gone) < self._expected:
            self._timeline.require_watch("pod", self._move.at, self._timeline.end)
            raise MissingError(Code.SCALE_DOWN_UNFINISHED, "the surplus pods were not all gone when the load ended")
        self._timeline.require_watch("pod", self._move.at, max(gone))
        return max(gone)

    # --- Phases

    def _phases(self) -> dict[str, Callable[[], float]]:
        at = self._move.at
        phases: dict[str, Callable[[], float]] = {
            "metrics_s": lambda: self._seen() - self._called(),
            "deciding_s": lambda: at - self._seen(),
        }
        if not self._move.up:
            return phases | {"removing_s": lambda: max(self._scaled_down() - at, 0)}
        phases["creating_s"] = partial(self._pod_phase, None, "created")
        until_ready = {key: marks for key, marks in pods.PHASES.items() if marks[1] != "served"}
        return phases | {key: partial(self._pod_phase, *marks) for key, marks in until_ready.items()}

    def _pod_phase(self, first: Mark | None, last: Mark) -> float:
        """The time between two marks of the last pod. Without a first mark it counts from the move."""
        pod, at = self._last_pod(), self._move.at
        start = max(pod.require(first), at) if first else at
        end = max(pod.require(last), at)
        self._timeline.require_watch("pod", start, end)
        return end - start
