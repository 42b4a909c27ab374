"""Each time that the load met a workload at zero replicas, and the way back there.

first request    activated     Ready    answered          load stops           at zero    pods gone
      |--------------|-----------|---------|  . . . . . . . . |-------------------|----------|
      | activation_s |                     |                  |---- to_zero_s --->|          |
      |------- cold_ready_s ---->|         |                  |-------- pods_gone_s -------->|
      |------------ cold_start_s --------->|
"""

from __future__ import annotations

import math
from collections.abc import Callable

from ..model.reasons import Code, Explained
from .context import Context
from .curve import Curve, Piece
from .missing import MissingError, Reasons
from .timeline import ORDER_SECONDS, ROUNDING_SECONDS
from .zero import first_request, load_stopped


class ColdStartSummary(Explained):
    stage: int
    at_s: float  # When the first request was due.
    activation_s: float | None
    cold_ready_s: float | None
    cold_start_s: float | None
    cold_requests_lost: float | None
    to_zero_s: float | None
    pods_gone_s: float | None


def find_cold_starts(context: Context) -> list[ColdStartSummary]:
    timeline = context.timeline
    pieces = timeline.wanted.pieces(timeline.start - ROUNDING_SECONDS, timeline.end)
    spells = [piece for piece in pieces if not piece.value and context.record.targets]
    return [
        _ColdStart(context, spell, called).summary()
        for spell in spells
        if (called := first_request(timeline, spell.end)) is not None
    ]


class _ColdStart:
    def __init__(self, context: Context, spell: Piece, called: float) -> None:
        self._context, self._timeline = context, context.timeline
        self._called = called
        self._move = next((move for move in context.moves if move.at == spell.end), None)
        self._until = next((move.at for move in context.moves if move.at > called and not move.after), math.inf)

    def summary(self) -> ColdStartSummary:
        reasons, stages = Reasons(), self._context.record.stages

        def time_until(key: str, moment: Callable[[], float]) -> float | None:
            return reasons.figure(key, lambda: moment() - self._called)

        return {
            "stage": max((each["number"] for each in stages if each["at"] <= self._called + ORDER_SECONDS), default=1),
            "at_s": self._timeline.offset(self._called),
            "activation_s": time_until("activation_s", self._activated),
            "cold_ready_s": time_until("cold_ready_s", self._ready),
            "cold_start_s": time_until("cold_start_s", self._answered),
            "cold_requests_lost": reasons.figure("cold_requests_lost", self._requests_lost),
            "to_zero_s": reasons.figure("to_zero_s", lambda: self._back_at_zero() - self._stopped()),
            "pods_gone_s": reasons.figure("pods_gone_s", lambda: self._pods_gone() - self._stopped()),
            **reasons.explained(),
        }

    # --- The way up

    def _activated(self) -> float:
        move = self._move
        self._timeline.require_watch("target", self._called, move.at if move else self._timeline.end)
        if move is None:
            raise MissingError(Code.NOT_SCALED, "the autoscaler never left zero")
        if move.cause == "other":
            raise MissingError(Code.AMBIGUOUS_CAUSE, "something other than the autoscaler set the replicas")
        return move.at

    def _ready(self) -> float:
        since = self._activated() - ORDER_SECONDS
        lives = [life for life in self._context.lives if since <= life.at("created") < self._until]
        first = min(lives, key=lambda life: life.at("ready"), default=None)
        self._timeline.require_watch("pod", since, min(first.at("ready") if first else math.inf, self._timeline.end))
        if first is None:
            raise MissingError(Code.POD_NOT_CREATED, "no pod was created")
        return first.require("ready")

    def _first_good_answer(self) -> float:
        answers = (line["first_ok_at"] for line in self._context.record.load if "first_ok_at" in line)
        return next((at for at in answers if self._called <= at < self._until), math.inf)

    def _answered(self) -> float:
        """With no other pod to give it, any good answer is a new pod's. So the answers need not name their pod."""
        ready, answered = self._ready(), self._first_good_answer()
        if answered < ready - ORDER_SECONDS:
            raise MissingError(Code.NOT_APPLICABLE, "something in front of the pods answers, such as a queue")
        if answered == math.inf:
            raise MissingError(Code.POD_NOT_SERVING, "no request got a good answer")
        return answered

    def _requests_lost(self) -> float:
        """Of those that were due until a pod was Ready and a request had a good answer."""
        timeline = self._timeline
        ready = next((piece.start for piece in timeline.ready.pieces(self._called, timeline.end) if piece.value), None)
        timeline.require_watch("pod", self._called, ready or timeline.end)
        end = min(max(ready or math.inf, self._first_good_answer()), self._until, timeline.end)
        seconds = slice(int(self._called - timeline.start + ROUNDING_SECONDS), math.ceil(end - timeline.start))
        return sum(second.failed for second in self._context.breaches.due[seconds])

    # --- The way back, which may end in the time after the load that the run goes on watching

    def _back_at_zero(self) -> float:
        timeline, activated = self._timeline, self._activated()
        after_the_load = (line["at"] for line in self._context.record.tail if not line["wanted"])
        zero = min(self._until, next(after_the_load, math.inf))
        timeline.require_watch("target", activated, min(zero, timeline.end))
        if any(move.at == zero and move.cause == "other" for move in self._context.moves):
            raise MissingError(Code.AMBIGUOUS_CAUSE, "something other than the autoscaler set the replicas")
        if zero == math.inf:
            text = "it was not back at zero when the run ended; end with a longer stage of rate 0"
            raise MissingError(Code.SCALE_DOWN_UNFINISHED, text)
        return zero

    def _stopped(self) -> float:
        stopped = load_stopped(self._timeline, self._context.load, self._back_at_zero())
        if stopped is None:
            raise MissingError(Code.NOT_APPLICABLE, "it went back to zero under load")
        return stopped

    def _pods_gone(self) -> float:
        timeline, zero = self._timeline, self._back_at_zero()
        woken = next((move.at for move in self._context.moves if move.at > zero), math.inf)
        during_the_load = [
            (piece.start, piece.value) for piece in timeline.existing.pieces(timeline.start, timeline.end)
        ]
        pods = Curve([*during_the_load, *((line["at"], line["pods"]) for line in self._context.record.tail)])
        gone = next((piece.start for piece in pods.pieces(zero, woken) if not piece.value), None)
        timeline.require_watch("pod", min(zero, timeline.end), min(gone or woken, timeline.end))
        if gone is None:
            raise MissingError(Code.SCALE_DOWN_UNFINISHED, "the last pods were not seen to go")
        return gone
