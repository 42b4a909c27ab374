"""When the autoscaler saw a step, and when it decided to scale for it.

The record shows readings and moves of spec.replicas, but not what caused them. A move just after a step may answer
the load before, or noise, and crediting the step with it would report a reaction that is too fast. So each rule here
withholds a figure whose cause is in doubt. For a step up:

                         step
    load      ____________|^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    readings     0.6      :   0.7      1.8         1.9         1.9
                          :             ^ seen: beyond the tolerance, and over 0.1 above the 0.6 before the step
    replicas  ____________:____________________________________|^^^^^^^^
                          :<---- delay ---->:                  ^ decided: the first move after the delay
                          :                 :
                          :                 earliest move that can answer the step

`delay` is the stabilization window less one sync period, and so usually 0 for a step up. `max_lag` is the longest
that a change takes to reach a decision: 31 s with the defaults. docs/figures.md has an example of each rule.
"""

from __future__ import annotations

from itertools import pairwise

from ..model.rates import varies
from ..model.reasons import Code
from .context import Context
from .missing import MissingError
from .response import Response
from .steady_load import NOISE, highest_reading, lowest_reading
from .steps import Step, jump, level
from .timeline import ORDER_SECONDS
from .zero import first_request, inactive_since

INSTANT = 1e-6


def _ambiguous(text: str) -> MissingError:
    return MissingError(Code.AMBIGUOUS_CAUSE, text)


class Decision:
    """`seen` and `decided` return a moment, or raise the reason why there is none."""

    def __init__(self, context: Context, response: Response, step: Step) -> None:
        self._timeline, self._autoscaler, self._step = context.timeline, context.autoscaler, step
        self._load, self._interferences = context.load, context.interferences
        self._context, self._response = context, response
        autoscaler = self._autoscaler
        self.start = step.start

        # The autoscaler's moves in the step's direction, from the start of the load to the end of the step.
        own = (move for move in context.moves if move.cause != "other")
        self.moves = [move.at for move in own if move.up == step.up and move.at < step.end]
        self._delay = max(autoscaler.stabilization_window(up=step.up) - autoscaler.sync_period, 0)
        self._earliest = step.start + self._delay
        # No stabilization window holds KEDA back.
        by_keda = {move.at for move in context.moves if move.by_keda and move.at >= step.start}
        self.first_move = next((at for at in self.moves if at >= self._earliest or at in by_keda), None)
        self._by_keda = self.first_move in by_keda

        earlier = (reading.ratio for reading in reversed(autoscaler.readings) if reading.at <= step.start)
        self._ratio_before = next(earlier, None)

    def seen(self) -> float:
        """The first reading that has moved with the load, and calls for a change of replicas."""
        step = self._step
        step.require_time()
        if self._by_keda:
            return self.decided() if step.up else inactive_since(self._timeline, self.decided())
        until = step.end if self.first_move is None else self.first_move + self._autoscaler.status_delay
        seen = self._first_call_to_scale(until)
        self._timeline.require_watch("hpa", step.start, seen or until)
        if seen is None:
            raise MissingError(Code.NO_READING, "no reading of the HPA moved with the load to beyond its target")
        self._interferences.rule_out_for_decision(step.start, seen)
        self._rule_out_ramp("reading")
        self._rule_out_changed_pods(seen)
        self._rule_out_same_reading(seen)
        if self.first_move is None:
            return seen
        return min(seen, self.decided())  # The status with the reading is written after the move.

    def decided(self) -> float:
        """The first move of spec.replicas that answers the step."""
        step, move = self._step, self.first_move
        step.require_time()
        self._timeline.require_watch("target", step.start, move or step.end)
        self._interferences.rule_out_for_decision(step.start, move or step.end)
        if move is None:
            raise self._why_no_move()
        if self._by_keda:
            self._rule_out_earlier_call(move)
            return move
        self._rule_out_backlog(move)
        self._rule_out_ramp("decision")
        self._rule_out_noise(move)
        self._rule_out_same_move(move)
        return move

    def _first_call_to_scale(self, until: float) -> float | None:
        step = self._step
        tolerance = self._autoscaler.tolerance(up=step.up)
        before = 1 if self._ratio_before is None else self._ratio_before
        for at, ratio in self._autoscaler.readings:
            if step.start < at < until:
                beyond_tolerance = step.along(ratio - 1) > tolerance + 1e-9
                moved = step.along(ratio - before) > NOISE
                if beyond_tolerance and moved:
                    return at
        return None

    def _why_no_move(self) -> MissingError:
        """Example: with a window of 300 s, a move 10 s after the load fell was chosen long before it fell."""
        step = self._step
        if any(at >= step.start for at in self.moves):
            return _ambiguous("the autoscaler moved within its stabilization window, so it answered the load before")
        text = f"the autoscaler did not scale {step.direction} in this step"
        obstacle = self._autoscaler.obstacle(step.end)
        return MissingError(Code.NOT_SCALED, f"{text} ({obstacle})" if obstacle else text)

    def _rule_out_earlier_call(self, move: float) -> None:
        """KEDA must not have had its reason to move before the step: a request at zero, or triggers without work."""
        timeline, step = self._timeline, self._step
        timeline.require_watch("scaled_object", step.start, move)
        since = first_request(timeline, move) if step.up else inactive_since(timeline, move)
        if since is None or since < step.start - ORDER_SECONDS:
            raise _ambiguous("KEDA may have answered the load before")

    def _rule_out_ramp(self, what: str) -> None:
        """The load must not have moved the same way within `max_lag` before the step.

        Example: it rises at 10 s and again at 20 s. A move at 30 s may answer either rise.
        """
        step = self._step
        autoscaler = self._autoscaler
        since = step.start - autoscaler.max_lag
        # Slow metrics may still show only a part of a change by then. Given CPU readings, `_rule_out_same_move` tells.
        if autoscaler.resolution > autoscaler.sync_period and self._response.cpu_load_worth(1) is None:
            since = step.start - autoscaler.full_lag
        changes = []
        for before, after in pairwise(self._timeline.record.stages):
            if varies(before) and since < after["at"] <= step.start:
                changes += self._load.changes(max(since, before["at"]), after["at"])
            if since < after["at"] < step.start:
                changes.append((after["at"], jump(before, after)))
        if any(step.along(change) > 0 for _, change in changes):
            raise _ambiguous(f"the load had just moved the same way, so the {what} may answer that")

    def _rule_out_backlog(self, move: float) -> None:
        """The autoscaler must have finished with the load before.

        It has not if it read twice its target as the load rose. Nor has it if it is climbing in several moves, as
        with moves at 35 s and 50.3 s around a rise at 50 s.
        """
        autoscaler = self._autoscaler
        already_over_target = self._step.up and (self._ratio_before or 0) > 1 + autoscaler.tolerance(up=True)
        still_moving = any(move - autoscaler.max_lag < at < self._earliest for at in self.moves)
        if already_over_target or still_moving:
            raise _ambiguous("the autoscaler was still answering the load before")
        too_soon = [at for at in self.moves if self.start <= at < self._earliest]
        if too_soon and self._lacked_metrics(too_soon[-1] - self._delay, too_soon[-1]):
            raise _ambiguous("the autoscaler had lacked metrics, so its stabilization window did not hold it back")

    def _lacked_metrics(self, start: float, end: float) -> bool:
        lines = self._timeline.record.hpas
        return any(
            line["at"] < end and start < later["at"] and not self._autoscaler.ratios(line)
            for line, later in pairwise(lines)
        )

    def _rule_out_changed_pods(self, seen: float) -> None:
        """The number of Ready pods must not have moved the reading the same way within `max_lag` before it.

        Example: a pod turns Ready at 55 s, and the load falls at 60 s. Either lowers the reading at 75 s.
        """
        timeline = self._timeline
        since = max(seen - self._autoscaler.max_lag, timeline.start)
        until = min(seen, self.first_move or seen) - ORDER_SECONDS
        if any(self._step.along(change) < 0 for _, change in timeline.ready.changes(since, until)):
            raise _ambiguous("the number of Ready pods had just changed, which moves the reading too")

    def _rule_out_noise(self, move: float) -> None:
        """A move that was chosen within `max_lag` of the step needs a reading that shows the step.

        Noise, or the same load over another number of pods, can tip the autoscaler just as the load changes. Example:
        one pod read 2.4, and four are now Ready. The same load would read 0.6, so only a reading below 0.5 shows a
        fall.
        """
        timeline, autoscaler, step = self._timeline, self._autoscaler, self._step
        chosen = move - self._delay
        if chosen - step.start > autoscaler.max_lag or self._ratio_before is None:
            return
        timeline.require_watch("hpa", step.start, chosen)

        recent = timeline.ready.pieces(step.start - autoscaler.max_lag, chosen - ORDER_SECONDS)
        pods = [max(piece.value, 1) for piece in recent]
        # The reading before the step may be of any of those counts. Take the one that explains the most.
        pods_before = max(pods) if step.up else min(pods)
        ratio_of_same_load = self._ratio_before * pods_before / pods[-1]

        until = chosen + autoscaler.status_delay
        ratios = (ratio for at, ratio in autoscaler.readings if step.start < at < until)
        if not any(step.along(ratio - ratio_of_same_load) > NOISE for ratio in ratios):
            raise _ambiguous("the autoscaler chose to move before its reading showed the change of load")

    # --- What the load before the step would have done, by the pods' CPU readings

    def _rule_out_same_move(self, move: float) -> None:
        """The load before the step must not call for the move by itself.

        Example: one pod takes 4 requests a second, and a warm-up of 11 is followed by 15. A move to 3 pods may answer
        the warm-up, which the metrics had yet to show. A move to 4 answers the step.
        """
        wanted, tolerance = self._timeline.wanted, self._autoscaler.tolerance(up=self._step.up)
        before, after = wanted.at(move - INSTANT), wanted.at(move)
        pods = max(before * (1 + tolerance), after - 1) if self._step.up else min(before * (1 - tolerance), after)
        if self._load_before_reaches(pods, move - self._delay):
            raise _ambiguous("the load before would have led to the same move")

    def _rule_out_same_reading(self, seen: float) -> None:
        """Nor must it lead to the reading by itself, over the pods that the reading may be of."""
        reach = self._response.reach
        if seen - self.start >= reach:
            return
        ratio = next(ratio for at, ratio in self._autoscaler.readings if at == seen)
        counts = [max(piece.value, 1) for piece in self._timeline.ready.pieces(seen - reach, seen - ORDER_SECONDS)]
        pods = min(counts) if self._step.up else max(counts)
        if self._load_before_reaches(ratio * pods, seen):
            raise _ambiguous("the load before would have led to the same reading")

    def _load_before_reaches(self, pods: float, at: float) -> bool:
        """Whether that load may read as that many pods then: at least so many before a rise, at most before a fall."""
        threshold, load = self._response.cpu_load_worth(pods), level(self._step.before)
        if threshold is None or not load:
            return False
        if self._step.up:
            return highest_reading(self._context, load, self.start) > threshold
        return lowest_reading(self._context, load, at - self._response.reach, at) < threshold
