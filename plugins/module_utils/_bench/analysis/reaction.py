"""How long the cluster took to answer one step, and where that time went."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from ..._kube.resources import dig
from . import autoscaler, pods
from .figures import UnknownError, figures
from .objective import Breaches
from .pods import Life
from .steps import Step, level, words
from .timeline import ORDER_SECONDS, Timeline

MARKS = ("seen_s", "decision_s", "first_ready_s", "first_served_s", "last_ready_s", "scaled_down_s", "recovered_s")
# The HPA writes its status after it has scaled.
_STATUS_SECONDS = 2


class Reaction:
    """Each mark is a moment, or raises the reason why there is none."""

    def __init__(self, timeline: Timeline, step: Step, lives: list[Life], readings: list[tuple[float, float]]) -> None:
        self._timeline, self._step, self._lives, self._readings = timeline, step, lives, readings
        self._moves = [at for at, by in timeline.wanted.changes(timeline.start - 1e-6, step.end) if by * step.sign > 0]
        # The stabilization window delays every move, so one that comes sooner answers the load before.
        self._delay = max(autoscaler.window(timeline, up=step.up) - timeline.sync_period, 0)
        self._earliest = step.start + self._delay
        self._first_move = next((at for at in self._moves if at >= self._earliest), None)
        self._reading_before = next((ratio for at, ratio in reversed(readings) if at <= step.start), 1)

    def describe(self, breaches: Breaches) -> dict[str, Any]:
        timeline, step = self._timeline, self._step

        def since_start(mark: Callable[[], float]) -> Callable[[], float]:
            return lambda: mark() - step.start

        def of_the_load(way: Callable[[float, float], float]) -> Callable[[], float]:
            def figure() -> float:
                self._in_sight(None, step.start, step.end)
                return way(step.start, step.end)

            return figure

        reasons: dict[str, str] = {}
        return {
            "stage": step.after["number"],
            "direction": "up" if step.up else "down",
            "at_s": timeline.offset(step.start),
            "end_s": timeline.offset(step.end),
            "load_before": words(step.before),
            "load_after": words(step.after),
            **figures(
                reasons,
                decision_s=since_start(self._decided),
                first_ready_s=since_start(self._first_ready),
                first_served_s=since_start(lambda: self._first_to_answer().mark("served")),
                seen_s=since_start(self._seen),
                last_ready_s=since_start(self._last_ready),
                scaled_down_s=since_start(self._scaled_down),
                recovered_s=of_the_load(breaches.recovery),
                outside_objective_s=of_the_load(breaches.seconds),
                replicas_before=partial(self._wanted, step.start - 1e-6),
                replicas_after=partial(self._wanted, step.end - 1e-6),
            ),
            "phases": figures(reasons, **self._phases()),
            "reasons": reasons,
        }

    def added(self) -> list[Life]:
        """The pods created from the step's first move up to its end."""
        if self._first_move is None or not self._step.up:
            return []
        start = max(self._first_move - ORDER_SECONDS, self._step.start)
        disrupted = [line["at"] for line in self._timeline.record["disruption"] if line["at"] >= self._step.end]
        end = min([self._step.end + ORDER_SECONDS, *disrupted])
        return [life for life in self._lives if start <= life.marks["created"] < end]

    def _wanted(self, moment: float) -> float:
        self._in_sight("target", moment, moment)
        return self._timeline.wanted.at(moment)

    def _in_sight(self, source: str | None, start: float, end: float) -> None:
        if self._step.end <= self._step.start:
            raise UnknownError("the run ended first")
        if source and self._timeline.blind(source, start, end):
            what = {"target": "the scale target was", "hpa": "the HPA was", "pod": "the pods were"}[source]
            raise UnknownError(f"{what} out of sight")

    def _not_a_ramp(self, what: str) -> None:
        step = self._step
        if any(
            0 < step.start - after["at"] < self._timeline.carry_over and (level(after) - level(before)) * step.sign > 0
            for before, after in pairwise(self._timeline.record["stage"])
        ):
            raise UnknownError(f"the load had just moved the same way, so the {what} may answer that")

    def _seen(self) -> float:
        """The first reading that has moved with the load and calls for a change of replicas."""
        timeline, step = self._timeline, self._step
        limit = step.end if self._first_move is None else self._first_move + _STATUS_SECONDS
        tolerance = autoscaler.tolerance(timeline, up=step.up)
        calls = (
            at
            for at, ratio in self._readings
            if step.start < at < limit
            and (ratio - 1) * step.sign > tolerance + 1e-9
            and (ratio - self._reading_before) * step.sign > autoscaler.TOLERANCE
        )
        seen = next(calls, None)
        self._in_sight("hpa", step.start, seen or limit)
        if seen is None:
            raise UnknownError("no reading of the HPA moved with the load to beyond its target")
        self._not_a_ramp("reading")
        since = max(seen - timeline.carry_over, timeline.start)
        until = min(seen, self._first_move or seen) - ORDER_SECONDS
        if any(by * step.sign < 0 for _, by in timeline.ready.changes(since, until)):
            raise UnknownError("the number of Ready pods had just changed, which moves the reading too")
        return seen if self._first_move is None else min(seen, self._decided())

    def _decided(self) -> float:
        step, decided = self._step, self._first_move
        self._in_sight("target", step.start, decided or step.end)
        if decided is None and any(at >= step.start for at in self._moves):
            raise UnknownError("the autoscaler's moves came within its stabilization window, so from the load before")
        if decided is None:
            excuse = autoscaler.excuse(self._timeline, step.end)
            raise UnknownError(f"the autoscaler did not scale {'up' if step.up else 'down'} in this step{excuse}")
        behind = step.up and self._reading_before > 1 + autoscaler.tolerance(self._timeline, up=True)
        if behind or any(decided - self._timeline.carry_over < at < self._earliest for at in self._moves):
            raise UnknownError("the autoscaler was still answering the load before")
        self._not_a_ramp("decision")
        if self._by_the_load_before(decided - self._delay):
            raise UnknownError("the autoscaler chose to move before its reading showed the change of load")
        return decided

    def _by_the_load_before(self, move: float) -> bool:
        """Noise, or the same load over another number of pods, can tip the HPA just as the load changes."""
        timeline, step = self._timeline, self._step
        if move - step.start > timeline.carry_over or not any(at <= step.start for at, _ in self._readings):
            return False
        self._in_sight("hpa", step.start, move)
        pods = [count for _, _, count in timeline.ready.pieces(step.start - timeline.carry_over, move - ORDER_SECONDS)]
        unchanged = self._reading_before * max((max if step.up else min)(pods), 1) / max(pods[-1], 1)
        since = (ratio for at, ratio in self._readings if step.start < at < move + _STATUS_SECONDS)
        return not any((ratio - unchanged) * step.sign > autoscaler.TOLERANCE for ratio in since)

    def _new_pods(self) -> list[Life]:
        before = self._decided() - ORDER_SECONDS
        if not self._step.up:
            raise UnknownError("the load fell")
        if self._timeline.existing.at(before) < self._timeline.wanted.at(before):
            raise UnknownError("pods that were wanted earlier had yet to be created")
        if any(line["stage"] == self._step.after["number"] for line in self._timeline.record["disruption"]):
            raise UnknownError("pods were evicted as the load rose, and their replacements look like added ones")
        return self.added()

    def _first_to_be_ready(self) -> Life:
        ready = [life for life in self._new_pods() if "ready" in life.marks]
        first = min(ready, key=lambda life: life.marks["ready"], default=None)
        self._in_sight("pod", self._decided(), first.marks["ready"] if first else self._timeline.end)
        if first is None:
            raise UnknownError("no added pod became Ready")
        return first

    def _first_ready(self) -> float:
        return self._first_to_be_ready().marks["ready"]

    def _last_ready(self) -> float:
        self._first_ready()
        added = self._new_pods()
        ready = [life.marks["ready"] for life in added if "ready" in life.marks]
        self._in_sight("pod", self._decided(), max(ready) if len(ready) == len(added) else self._timeline.end)
        if len(ready) < len(added):
            raise UnknownError(f"{len(added) - len(ready)} of the {len(added)} added pods never became Ready")
        if len(added) < (wanted := self._added_replicas()):
            raise UnknownError(f"only {len(added)} of the {wanted:g} wanted pods were created")
        return max(ready)

    def _added_replicas(self) -> float:
        wanted, step = self._timeline.wanted, self._step
        return wanted.peak(step.start, step.end) - wanted.at(step.start - 1e-6)

    def _first_to_answer(self) -> Life:
        self._first_ready()
        added = self._new_pods()
        if doubt := next((life.doubt for life in added if life.doubt), None):
            raise UnknownError(doubt)
        if not (served := [life for life in added if "served" in life.marks]):
            raise UnknownError("no added pod answered a request")
        return min(served, key=lambda life: life.marks["served"])

    def _scaled_down(self) -> float:
        """When the last surplus pod was gone."""
        timeline, step = self._timeline, self._step
        if step.up:
            raise UnknownError("the load rose")
        decided = self._decided()
        self._in_sight("target", decided, step.end)
        wanted = timeline.wanted.at(step.end - 1e-6)
        least = dig(timeline.record.last("subject"), "hpa", "minReplicas", default=1)
        # A reading from before the last move was of more pods than are left.
        at, ratio = next(((at, ratio) for at, ratio in reversed(self._readings) if at < step.end), (decided, 1))
        needed = math.ceil(ratio * timeline.wanted.at(at - _STATUS_SECONDS))
        if max(needed, least) < wanted and ratio < 1 - autoscaler.tolerance(timeline, up=False):
            raise UnknownError("the autoscaler had not finished scaling down when the step ended")
        last = self._moves[-1]
        done = (since for since, _, count in timeline.existing.pieces(last, timeline.end) if count <= wanted)
        gone = next(done, None)
        self._in_sight("pod", decided, gone or timeline.end)
        if gone is None or gone > step.end:
            raise UnknownError("the surplus pods were not gone when the step ended")
        return gone

    def _phases(self) -> dict[str, Callable[[], float]]:
        step = self._step
        first = {
            "metrics_s": lambda: self._seen() - step.start,
            "deciding_s": lambda: self._decided() - self._seen(),
        }
        if not step.up:
            return first | {"removing_s": lambda: self._scaled_down() - self._decided()}
        legs = {"creating_s": (None, "created"), **pods.PHASES}
        return first | {name: partial(self._leg, *marks) for name, marks in legs.items()}

    def _leg(self, first: str | None, last: str) -> float:
        """A part of the way of the pod that answered first, or else that was Ready first, or else came first."""
        life = self._leader()
        decided, served = self._decided(), life.marks.get("served", math.inf)

        def moment(mark: str | None) -> float:  # Separate watches deliver the marks, so their order can slip.
            return decided if mark is None else max(min(life.mark(mark), served), decided)

        start, end = moment(first), moment(last)
        self._in_sight("pod", start, start if last == "served" else end)
        return end - start

    def _leader(self) -> Life:
        if not (added := self._new_pods()):
            raise UnknownError("no pod was created")
        return min(added, key=lambda life: [life.marks.get(mark, math.inf) for mark in ("served", "ready")])
