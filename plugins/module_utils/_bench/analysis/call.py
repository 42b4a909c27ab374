r"""When the load first called for a move of the autoscaler, and when the autoscaler saw that.

The first answer to a step has the step's own times, by the rules in decision.py. For any other move the HPA's readings
narrow the time down, and the load at which the move became due picks the moment:

                                   ____/\____/^^^^^^^^^^
    load           threshold - - -/- - - - - - - - - - - - -
               _______/\_________/
                                 ^ called
    readings      0.7      0.8      0.9         1.3
                      |<--------- reach -------->^ seen, and decided

The threshold comes from response.py. The load is the planned one, so the chance of single arrivals plays no part.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import takewhile

from ..model.reasons import Code
from .autoscaler import Reading
from .context import Context
from .curve import Piece
from .decision import Decision
from .missing import MissingError
from .moves import Move
from .response import Response
from .steady_load import NOISE, failed_share, highest_reading, lowest_reading
from .timeline import ORDER_SECONDS
from .zero import first_request, inactive_since, load_stopped

# A reading does not show the load of its own last second.
_LEAST_AGE_SECONDS = 1
# The CPU for a request varies within a run. If the load never crosses the threshold, it is tried this much off.
_THRESHOLD_ERRORS = (-0.05, 0.05, -0.1, 0.1)


def _not_called_for(text: str) -> MissingError:
    return MissingError(Code.NOT_CALLED_FOR, text)


def _ambiguous(text: str) -> MissingError:
    return MissingError(Code.AMBIGUOUS_CAUSE, text)


class Call:
    """`called` and `seen` return a moment, or raise the reason why there is none."""

    def __init__(self, context: Context, response: Response, move: Move, step: Decision | None) -> None:
        """`step` is the decision of the step whose first move this is."""
        self._context, self._timeline, self._autoscaler = context, context.timeline, context.autoscaler
        self._response, self._move, self._step = response, move, step
        self._readings = self._autoscaler.readings
        self._tolerance = self._autoscaler.tolerance(up=move.up)
        self.estimated = False  # Whether `called` had to choose among several changes of the load.

    def called(self) -> float:
        return self._called

    def seen(self) -> float:
        """The first reading after the call that asks for the move."""
        called = self.called()
        if self._move.by_keda:
            return self._move.at if self._move.up else max(inactive_since(self._timeline, self._move.at), called)
        if self._step and called == self._step.start:
            return self._step_seen(self._step)
        self._rule_out_earlier_reading()
        return min(self._readings[self._first_calling].at, self._move.at)

    def metric(self) -> str | None:
        """The metric that was highest against its target, and so set the replicas."""
        if self._move.by_keda:
            return None
        try:
            self._context.interferences.rule_out_other_rules(self._move.at)
            return self._highest_metric(self._last_calling)
        except MissingError:
            return None

    @cached_property
    def _called(self) -> float:
        if self._move.by_keda:
            return self._called_keda()
        doubt = None
        if self._step:
            try:
                self._step.decided()
            except MissingError as missing:
                doubt = missing
            else:
                return self._step.start
        called = self._by_the_readings()
        if self._step and doubt and called >= self._step.start:
            raise doubt
        self._context.interferences.rule_out_for_decision(called, self._move.at)
        self._rule_out_earlier_answer(called)
        self._rule_out_other_way(called)
        self._rule_out_more_pods(called)
        return called

    def _step_seen(self, step: Decision) -> float:
        """The step's own reading, if it is among those that asked for the move without a break."""
        seen, last = step.seen(), self._readings[self._last_calling]
        if last.at <= step.start:
            return seen
        first = self._readings[self._start_of_run(self._last_calling, self._beyond_tolerance)]
        return min(max(seen, first.at), last.at, self._move.at)

    def _rule_out_earlier_reading(self) -> None:
        """Example: a reading asks for 5 pods and gets 4. The fifth follows a reading that by itself asks for only 4."""
        index = self._first_calling
        if not self._move.up or not index or self._calls(self._readings[index]):
            return
        earlier = self._readings[index - 1]
        if self._beyond_tolerance(earlier) and earlier.ratio * self._timeline.ready.at(earlier.at) > self._move.before:
            raise _ambiguous("the HPA may have acted on a higher reading before")

    def _rule_out_other_way(self, called: float) -> None:
        """Example: the load falls, the HPA later adds a pod, and then removes two. It did not answer that fall."""
        move, since = self._move, called + self._autoscaler.resolution
        if any(since < each.at < move.at and each.up != move.up for each in self._context.moves):
            raise _ambiguous("the replicas had since moved the other way")

    def _rule_out_more_pods(self, called: float) -> None:
        """A reading that may not have shown the call yet must ask for the move over the pods that it may be of.

        Example: 4 pods read 0.6, and the HPA goes to 3. Then it goes to 2 for the same reading, whatever the load does.
        """
        reading = self._readings[self._first_calling]
        if self._move.up or reading.at - called > self._autoscaler.max_lag:
            return
        until = reading.at - ORDER_SECONDS
        most = self._timeline.ready.peak(reading.at - self._response.reach, until)
        if most > self._timeline.ready.at(until) and reading.ratio * most > self._due_at_worth:
            raise _ambiguous("the HPA's reading may be from when there were more pods")

    def _rule_out_earlier_answer(self, called: float) -> None:
        """Example: the HPA goes from 1 pod to 2, back on a low reading, and to 2 again. Only the first has a lag."""
        move, moves = self._move, self._context.moves
        first = bisect_right(moves, called, key=lambda each: each.at)
        for earlier in takewhile(lambda each: each.at < move.at, moves[first:]):
            if earlier.up == move.up and move.along(earlier.after - move.before) > 0:
                raise _not_called_for("an earlier scaling had answered that change of the load")

    def _called_keda(self) -> float:
        """From zero the first request calls for the move, and to zero the end of the load."""
        timeline, at = self._timeline, self._move.at
        called = first_request(timeline, at) if self._move.up else load_stopped(timeline, self._context.load, at)
        if called is None:
            raise _not_called_for("no change of the load explains it")
        return called

    # --- The readings

    def _beyond_tolerance(self, reading: Reading) -> bool:
        """One right at the tolerance counts too, since the status shows it rounded."""
        return self._move.along(reading.ratio - 1) > self._tolerance - 1e-9

    @property
    def _due_at_worth(self) -> float:
        """The worth of a reading, in pods, beyond which the HPA leaves the replicas that it had."""
        before = self._move.before
        if self._move.up:
            return before * (1 + self._tolerance)
        return min(before - 1, before * (1 - self._tolerance))

    def _calls(self, reading: Reading) -> bool:
        """Whether it asks for the move, whatever the replicas were at its time."""
        ready, at = self._timeline.ready, reading.at - ORDER_SECONDS
        if not self._move.up:
            # The HPA does not go down for a reading that lacks some of the wanted pods.
            return reading.ratio * max(ready.at(at), self._timeline.wanted.at(at)) <= self._due_at_worth + 1e-9
        # A pod that has just turned Ready is not in the reading yet.
        since = max(at - self._autoscaler.max_lag, min(self._timeline.start, at))
        counted = min(piece.value for piece in ready.pieces(since, at))
        # The tolerance applies to the replicas of the reading's time, which a policy may have kept below its wish.
        replicas_then = min(self._timeline.wanted.at(at), self._move.before)
        return reading.ratio * max(counted, 1) > max(self._move.before, replicas_then * (1 + self._tolerance)) + 1e-9

    @cached_property
    def _last_calling(self) -> int:
        """The index of the reading behind the move. With a stabilization window, that is the one which opened it.

        An HPA without `behavior` can go on scaling up for a reading as old as its scale-down window.
        """
        autoscaler, move = self._autoscaler, self._move
        delay = max(autoscaler.stabilization_window(up=move.up) - autoscaler.sync_period, 0)
        status_due = move.at + min(autoscaler.status_delay, autoscaler.sync_period / 2)
        latest = max(move.told_at, status_due) - delay
        earliest = latest - (autoscaler.stabilization_window(up=False) if move.up else 0)
        for index in reversed(range(bisect_right(self._readings, latest, key=lambda reading: reading.at))):
            if self._beyond_tolerance(self._readings[index]):
                return index
            if self._readings[index].at < earliest:
                break
        self._timeline.require_watch("hpa", earliest, move.told_at)
        raise _not_called_for("no reading of the HPA asked for it")

    @cached_property
    def _first_calling(self) -> int:
        return self._start_of_run(self._last_calling, self._calls)

    def _start_of_run(self, index: int, holds: Callable[[Reading], bool]) -> int:
        while index and holds(self._readings[index - 1]):
            index -= 1
        return index

    def _calm_until(self) -> float:
        """Until when the HPA's readings showed that the load had not called yet.

        Pods at their CPU limit read too low. So before a move up, only a reading within the target shows that.
        """
        index = self._first_calling
        if self._move.up:
            index = self._start_of_run(index, self._beyond_tolerance)
        if index == 0:
            return self._readings[0].at
        lines = self._context.record.hpas  # The next may be one without any reading.
        return lines[bisect_right(lines, self._readings[index - 1].at, key=lambda line: line["at"])]["at"]

    def _highest_metric(self, index: int) -> str:
        lines = self._context.record.hpas
        line = lines[bisect_right(lines, self._readings[index].at, key=lambda line: line["at"]) - 1]
        ratios = self._autoscaler.ratios(line)
        return max(ratios, key=ratios.__getitem__, default="")

    # --- The load

    def _by_the_readings(self) -> float:
        timeline, move, reach = self._timeline, self._move, self._response.reach
        self._context.interferences.rule_out_for_decision(move.at, move.at)
        seen = min(self._readings[self._first_calling].at, move.at)
        end = self._measured_until(seen)
        if end <= timeline.start:
            raise _not_called_for("the HPA's readings asked for it before the load began")
        # The start of the load is a rise from nothing.
        start = max(min(self._calm_until(), seen) - reach, timeline.start - (1 if move.up else 0))
        timeline.require_watch("hpa", start, seen)
        timeline.require_watch("pod", seen, seen)

        pieces = list(self._context.load.pieces(start, end))
        self.estimated = len(pieces) > 2
        # Before a move down, the metric that counts is the last one to fall.
        metric = self._highest_metric(self._first_calling if move.up else max(self._first_calling - 1, 0))
        threshold = self._response.load_worth(self._due_at_worth, metric)
        if threshold is not None:
            thresholds = [threshold, *(threshold * (1 + move.along(error)) for error in _THRESHOLD_ERRORS)]
        elif self.estimated:
            raise _not_called_for(f"the run does not show how {metric} follows the load")
        else:  # The load changed only once.
            thresholds = [self._context.load.mean(start, end)]
        shown = [piece.value for piece in pieces if piece.end > seen - reach]
        for each in thresholds:
            lasted = any(move.along(load - each) > 0 for load in shown)
            if lasted and (called := self._crossing(pieces, each)) is not None:
                self._rule_out_load_before(called, seen, each)
                return called
        raise _not_called_for("no change of the load explains it")

    def _rule_out_load_before(self, called: float, seen: float, threshold: float) -> None:
        """If most of the reading is of the time before the call, the load of that time must not explain it.

        Nor must failed requests explain a fall that the reading may not have shown yet.
        """
        context, window, since = self._context, self._autoscaler.resolution, seen - self._response.reach
        load = context.load.mean(called - window, called)
        doubtful = seen - _LEAST_AGE_SECONDS - called < window / 2
        if self._move.up:
            explains = highest_reading(context, load, seen) > threshold
        else:
            doubtful |= seen - called <= self._autoscaler.max_lag and failed_share(context, since, seen) > NOISE
            explains = lowest_reading(context, load, since, seen) < threshold
        if doubtful and explains:
            raise _ambiguous("the load before could have led to the same reading")

    def _measured_until(self, seen: float) -> float:
        """The latest moment that a reading at `seen` can be of. With slow metrics that is long before it."""
        later = next((line for line in self._context.record.usage if line["at"] >= seen), None)
        ends = [pod["until"] + 1 for pod in later["pods"]] if later and self._autoscaler.scales_by_cpu_alone else []
        return min(seen - _LEAST_AGE_SECONDS, max(ends, default=seen))

    def _crossing(self, pieces: list[Piece], threshold: float) -> float | None:
        """The start of the stretch in which the load was furthest beyond the threshold, summed over time.

        So a blip before it does not count, and a dip within it does not end it. None if the load was never beyond the
        threshold, or was so from the first piece on.
        """
        best, best_start = 1e-9, -math.inf
        excess, start = 0.0, pieces[0].start
        for piece in pieces:
            if excess <= 0:
                excess, start = 0, piece.start
            excess += self._move.along(piece.value - threshold) * piece.seconds
            if excess > best:
                best, best_start = excess, start
        return best_start if best_start > pieces[0].start else None
