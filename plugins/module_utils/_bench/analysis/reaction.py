"""How long the cluster took to answer one step, and where that time went.

A step up, along the added pod that answered first. Above are the moments, and below the phases between them:

    step      seen      decided    created    scheduled   started         ready           served
     |---------|----------|----------|-----------|----------|---------------|---------------|
      metrics    deciding   creating   node_wait   starting   turning_ready   first_request

A step down:

    step      seen      decided                    the last surplus pod is gone
     |---------|----------|------------------------------|
      metrics    deciding             removing

decision.py has the rules for `seen` and `decided`. If the decision is missing, so is all that follows it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from ..model import figures
from ..model.figures import Direction, Figure
from ..model.reasons import Code, Explained
from . import pods
from .context import Context
from .decision import INSTANT, Decision
from .missing import MissingError, Reasons
from .pods import Life, Mark
from .response import Response
from .steps import Step, describe_load
from .timeline import ORDER_SECONDS


class StepSummary(Explained):
    stage: int
    direction: Direction
    at_s: float
    end_s: float
    load_before: str
    load_after: str
    decision_s: float | None
    first_ready_s: float | None
    first_served_s: float | None
    seen_s: float | None
    last_ready_s: float | None
    scaled_down_s: float | None
    recovered_s: float | None
    late_recovery_s: float | None  # In its place, if the recovery came only with a later stage.
    outside_objective_s: float | None
    replicas_before: float | None
    replicas_after: float | None
    phases: dict[str, float | None]  # Those of the step's direction, in order.


def arrival(steps: list[StepSummary]) -> Figure:
    """The figure that says when a new pod was there: its first answer or, if answers name no pod, that it was Ready."""
    unnamed = any(step["reason_codes"].get("first_served_s") == Code.POD_UNIDENTIFIED for step in steps)
    return figures.find(figures.STEP, "first_ready_s" if unnamed else "first_served_s")


class Reaction:
    def __init__(self, context: Context, response: Response, step: Step) -> None:
        self.step = step
        self._context, self._timeline = context, context.timeline
        self.decision = Decision(context, response, step)
        # What follows this, such as the pods of a rollout, is not the step's doing.
        self._interference = context.interferences.first_within(self.decision.first_move or step.end, step.end)
        self._own_until = self._interference.at - ORDER_SECONDS if self._interference else step.end
        self.added = self._added_pods()

    def summary(self) -> StepSummary:
        step, reasons = self.step, Reasons()

        def time_until(key: str, moment: Callable[[], float]) -> float | None:
            return reasons.figure(key, lambda: moment() - step.start)

        return {
            "stage": step.stage,
            "direction": step.direction,
            "at_s": self._timeline.offset(step.start),
            "end_s": self._timeline.offset(step.end),
            "load_before": describe_load(step.before),
            "load_after": describe_load(step.after),
            "decision_s": time_until("decision_s", self.decision.decided),
            "first_ready_s": time_until("first_ready_s", self._first_ready),
            "first_served_s": time_until("first_served_s", self._first_served),
            "seen_s": time_until("seen_s", self.decision.seen),
            "last_ready_s": time_until("last_ready_s", self._last_ready),
            "scaled_down_s": time_until("scaled_down_s", self._scaled_down),
            "recovered_s": (recovered := reasons.figure("recovered_s", self._recovery)),
            "late_recovery_s": self._late_recovery() if recovered is None else None,
            "outside_objective_s": reasons.figure("outside_objective_s", self._outside_objective),
            "replicas_before": reasons.figure("replicas_before", lambda: self._replicas_before(step.start)),
            "replicas_after": reasons.figure("replicas_after", lambda: self._replicas_before(step.end)),
            "phases": {key: reasons.figure(key, compute) for key, compute in self._phases().items()},
            **reasons.explained(),
        }

    def _recovery(self) -> float:
        self.step.require_time()
        return self._context.breaches.recovery(self.step.start, self.step.end)

    def _late_recovery(self) -> float | None:
        moment = self._context.breaches.late_recovery(self.step.start, self.step.end)
        return None if moment is None else round(moment - self.step.start, 3)

    def _outside_objective(self) -> float:
        self.step.require_time()
        return self._context.breaches.seconds(self.step.start, self.step.end)

    def _replicas_before(self, moment: float) -> float:
        self.step.require_time()
        just_before = moment - INSTANT
        self._timeline.require_watch("target", just_before, just_before)
        return self._timeline.wanted.at(just_before)

    # --- A step up

    def _added_pods(self) -> list[Life]:
        """The pods created from the step's first move up to its end, or until something else interfered."""
        step, move = self.step, self.decision.first_move
        if move is None or not step.up:
            return []
        start = max(move - ORDER_SECONDS, step.start)
        later_disruptions = [line["at"] for line in self._context.record.disruptions if line["at"] >= step.end]
        # A pod of the step's last move may arrive just after its end, and so may one of the next move.
        moved_again = self._timeline.wanted.changes(step.end - INSTANT, step.end + 2 * ORDER_SECONDS)
        until = step.end if moved_again else step.end + ORDER_SECONDS
        end = min([self._own_until if self._interference else until, *later_disruptions])
        return [life for life in self._context.lives if start <= life.marks["created"] < end]

    def _require_own_pods(self) -> float:
        """Give up a figure unless the added pods can only come from the step's decision. Returns that moment."""
        timeline, decided = self._timeline, self.decision.decided()
        if not self.step.up:
            raise MissingError(Code.NOT_APPLICABLE, "the load fell")
        before = decided - ORDER_SECONDS
        if timeline.existing.at(before) < timeline.wanted.at(before):
            raise MissingError(Code.AMBIGUOUS_CAUSE, "pods that were wanted earlier had yet to be created")
        if any(line["stage"] == self.step.stage for line in timeline.record.disruptions):
            text = "pods were evicted as the load rose, and their replacements look like added ones"
            raise MissingError(Code.AMBIGUOUS_CAUSE, text)
        self._context.interferences.rule_out_for_pods(before, decided)
        return decided

    def _rule_out_interference(self) -> None:
        """Blame what interfered, if anything did, and not the cluster, for pods that did not come."""
        if self._interference:
            raise self._context.interferences.ambiguous(self._interference)

    def _moments(self, mark: Mark) -> list[float]:
        """When each added pod reached the mark, of those that did."""
        return [life.marks[mark] for life in self.added if mark in life.marks]

    def _first_ready(self) -> float:
        decided = self._require_own_pods()
        ready = self._moments("ready")
        self._timeline.require_watch("pod", decided, min(ready, default=self._timeline.end))
        if not ready:
            self._rule_out_interference()
            raise MissingError(Code.POD_NOT_READY, "no added pod became Ready")
        return min(ready)

    def _last_ready(self) -> float:
        timeline, step = self._timeline, self.step
        self._first_ready()  # Without a first there is no last, for the same reason.
        ready, added = self._moments("ready"), len(self.added)
        never_ready = added - len(ready)
        timeline.require_watch("pod", self.decision.decided(), timeline.end if never_ready else max(ready))
        wanted = timeline.wanted.peak(step.start, self._own_until) - timeline.wanted.at(step.start - INSTANT)
        climbing_until = max(ready) + self._context.autoscaler.full_lag
        still_climbing = any(self._own_until <= at < climbing_until for at in self.decision.moves)
        if never_ready or added < wanted or still_climbing:
            self._rule_out_interference()
        if never_ready:
            raise MissingError(Code.POD_NOT_READY, f"{never_ready} of the {added} added pods never became Ready")
        if added < wanted:
            raise MissingError(Code.POD_NOT_CREATED, f"only {added} of the {wanted:g} wanted pods were created")
        return max(ready)

    def _first_served(self) -> float:
        self._first_ready()  # A pod must be Ready to answer.
        for life in self.added:
            if life.unidentified:
                raise MissingError(Code.POD_UNIDENTIFIED, life.unidentified)
        served = self._moments("served")
        if not served:
            self._rule_out_interference()
            raise MissingError(Code.POD_NOT_SERVING, "no added pod answered a request")
        return min(served)

    # --- A step down

    def _scaled_down(self) -> float:
        """When the last surplus pod was gone."""
        timeline, step = self._timeline, self.step
        if step.up:
            raise MissingError(Code.NOT_APPLICABLE, "the load rose")
        decided = self.decision.decided()
        timeline.require_watch("target", decided, step.end)
        wanted = timeline.wanted.at(step.end - INSTANT)
        if self._would_scale_below(wanted):
            self._rule_out_interference()
            text = "the autoscaler had not finished scaling down when the step ended"
            raise MissingError(Code.SCALE_DOWN_UNFINISHED, text)
        # The autoscaler may have gone too far down, and come back since.
        lowered_at = self.decision.moves[-1]
        if timeline.existing.at(lowered_at - ORDER_SECONDS) <= timeline.wanted.at(lowered_at):
            raise MissingError(Code.NOT_APPLICABLE, "the last move gave up only pods that had never been created")
        since_last_move = timeline.existing.pieces(lowered_at, timeline.end)
        gone = next((piece.start for piece in since_last_move if piece.value <= timeline.wanted.at(lowered_at)), None)
        timeline.require_watch("pod", decided, gone or timeline.end)
        last_move = max(move.at for move in self._context.moves if move.at < step.end)
        if gone is None or max(gone, last_move) > self._own_until:
            self._rule_out_interference()
        if gone is None or gone > step.end:
            raise MissingError(Code.SCALE_DOWN_UNFINISHED, "the surplus pods were not gone when the step ended")
        return gone

    def _would_scale_below(self, replicas: float) -> bool:
        """Whether the step's last reading calls for still fewer replicas.

        The reading may be from before the last move, so it is applied to the replicas of its own time. Example: 0.1 of
        the target with 3 replicas calls for 1, so a move to 2 was not the last.
        """
        autoscaler = self._context.autoscaler
        last = next((reading for reading in reversed(autoscaler.readings) if reading.at < self.step.end), None)
        if last is None or last.ratio >= 1 - autoscaler.tolerance(up=False):
            return False
        replicas_then = self._timeline.wanted.at(last.at - autoscaler.status_delay)
        needed = max(math.ceil(last.ratio * replicas_then), autoscaler.min_replicas)
        return needed < replicas

    # --- Phases

    def _phases(self) -> dict[str, Callable[[], float]]:
        seen, decided = self.decision.seen, self.decision.decided
        phases: dict[str, Callable[[], float]] = {
            "metrics_s": lambda: seen() - self.step.start,
            "deciding_s": lambda: decided() - seen(),
        }
        if self.step.up:
            phases["creating_s"] = partial(self._pod_phase, None, "created")
            phases |= {key: partial(self._pod_phase, *marks) for key, marks in pods.PHASES.items()}
        else:
            phases["removing_s"] = lambda: self._scaled_down() - decided()
        return phases

    def _pod_phase(self, first: Mark | None, last: Mark) -> float:
        """The time between two marks of the leading pod. Without a first mark it counts from the decision.

        The leading pod is the one that answered first, or else was Ready first, or else was created first.
        """
        decided = self._require_own_pods()
        if not self.added:
            raise MissingError(Code.POD_NOT_CREATED, "no pod was created")
        leader = min(self.added, key=lambda life: (life.at("served"), life.at("ready")))
        if "ready" not in leader.marks:
            self._rule_out_interference()

        def moment(mark: Mark) -> float:
            # Separate watches deliver the marks, so their order can slip. Clamped, the phases still add up.
            return max(min(leader.require(mark), leader.at("served")), decided)

        start = moment(first) if first else decided
        end = moment(last)
        pods.require_phase_watched(self._timeline, start, end, last)
        return end - start
