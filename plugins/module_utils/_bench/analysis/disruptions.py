"""What a drain or an eviction under load cost."""

from __future__ import annotations

from typing import Literal

from ..model.lines import DisruptionLine
from ..model.reasons import Code, Explained
from .context import Context
from .missing import MissingError, Reasons
from .requests import failed_in
from .steps import next_change
from .timeline import ROUNDING_SECONDS

# Failures in this time before a disruption show that later ones need not be its doing.
_BEFORE_SECONDS = 5


class DisruptionSummary(Explained):
    stage: int
    action: Literal["drain", "evict"]
    node: str | None
    at_s: float
    pods_evicted: float | None
    duration_s: float | None
    requests_lost: float | None
    replaced_s: float | None
    recovered_s: float | None
    error: str | None


class Disruption:
    """Its effects count until the next change of load, or the next disruption."""

    def __init__(self, context: Context, began: DisruptionLine) -> None:
        self._context, self._timeline, self._began = context, context.timeline, began
        self._stage, self._start = began["stage"], began["at"]
        self._end = max(next_change(context.timeline, self._stage), self._start)
        self._finished = next((line for line in context.record.disruption_ends if line["stage"] == self._stage), None)

        # Of a StatefulSet's pods with one name, the last.
        chosen = {
            life.name: life
            for life in context.lives
            if life.name in began["pods"] and life.marks["created"] <= self._start
        }
        self._chosen = len(chosen)
        # A pod that leaves later was not evicted. The second is for the watch to deliver the last eviction.
        self._evicting_until = self._finished["at"] + 1 if self._finished else self._end
        departures = (life.at("leaving") for life in chosen.values())
        self._evictions = [at for at in departures if at <= self._evicting_until]

    def summary(self) -> DisruptionSummary:
        reasons = Reasons()
        return {
            "stage": self._stage,
            "action": self._began["action"],
            "node": self._began["node"],
            "at_s": self._timeline.offset(self._start),
            "pods_evicted": reasons.figure("pods_evicted", self._pods_evicted),
            "duration_s": reasons.figure("duration_s", self._duration),
            "requests_lost": reasons.figure("requests_lost", self._requests_lost),
            "replaced_s": reasons.figure("replaced_s", self._replaced),
            "recovered_s": reasons.figure("recovered_s", self._recovered),
            "error": self._finished["error"] if self._finished else "The run ended first.",
            **reasons.explained(),
        }

    def _pods_evicted(self) -> int:
        self._timeline.require_watch("pod", self._start, self._evicting_until)
        return len(self._evictions)

    def _duration(self) -> float:
        if self._finished is None or self._finished["error"]:
            raise MissingError(Code.EVICTION_UNFINISHED, "the eviction did not finish")
        return self._finished["at"] - self._start

    def _rule_out_rise(self) -> None:
        if any(step.up and step.stage == self._stage for step in self._context.steps):
            raise MissingError(Code.AMBIGUOUS_CAUSE, "the load rose at the same time")

    def _requests_lost(self) -> int:
        self._rule_out_rise()
        first, last = self._second(self._start), self._second(self._end)
        before = max(first - _BEFORE_SECONDS, 0)
        # A request that was due just before it began may have been open by then.
        open_from = max(first - 1, 0)
        due = self._context.breaches.due
        ended_before = self._context.record.load[before:first]
        if any(map(failed_in, ended_before)) or any(each.failed for each in due[before:open_from]):
            raise MissingError(Code.AMBIGUOUS_CAUSE, "requests were failing before it began")
        until = last if self._end < self._timeline.end else len(due)
        return sum(each.failed for each in due[open_from:until])

    def _second(self, moment: float) -> int:
        return int(moment - self._timeline.start + ROUNDING_SECONDS)

    def _replaced(self) -> float:
        """Seconds until as many pods are Ready as before, or as are wanted if that is now fewer."""
        timeline = self._timeline
        if not self._chosen:
            raise MissingError(Code.NOT_APPLICABLE, "there was no pod to evict")
        evicted = self._pods_evicted()
        if evicted < self._chosen:
            raise MissingError(Code.EVICTION_UNFINISHED, f"{evicted} of {self._chosen} pods were evicted")
        restored = self._restored()
        timeline.require_watch("pod", self._start, restored or timeline.end)
        timeline.require_watch("target", self._start, restored or timeline.end)
        if restored is None or restored > self._end:
            raise MissingError(Code.NOT_REPLACED, "the evicted pods were not all replaced before the next change")
        return restored - self._start

    def _restored(self) -> float | None:
        ready, wanted = self._timeline.ready, self._timeline.wanted
        ready_before = ready.at(self._start)
        for piece in (ready - wanted).pieces(max(self._evictions), self._timeline.end):
            if ready.at(piece.start) >= min(ready_before, wanted.at(piece.start)):
                return piece.start
        return None

    def _recovered(self) -> float:
        self._rule_out_rise()
        return self._context.breaches.recovery(self._start, self._end)
