"""What a pod can serve, and how it answers below that.

A pod's capacity shows only while it has a queue. So it is the answers for each pod in the seconds in which nearly
every request had to wait, or many were refused.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..load.engine.tally import TIMEOUT
from ..model import words
from ..model.latency import Histogram, merged, percentile
from ..model.objective import Objective
from .observed import Observed
from .rules import Array
from .service import NEVER, NoFitError, Serving

_SUSTAINED_SECONDS = 3
_LASTING_SECONDS = 10
# Behind a queue of a second, a pod is surely busy for that second. A shorter one is the next best evidence.
_WAITS_MS = (1000, 250)
_WAITING_SHARE = 0.8
_REFUSED_SHARE = 0.2
# From this share of its capacity on, a pod's queue comes and goes by chance.
BUSY = 0.85
_LOAD_LEVELS = 5
# More pods must serve at least this share of what each of fewer did.
_MIN_EFFICIENCY = 0.7
_MIN_SHARE_OF_SEEN = 0.85


def fit_serving(runs: Sequence[Observed], objective: Objective, start_up_seconds: float) -> Serving:
    latency = _usual_ms([due.latency for run in runs for due in run.due])
    for wait_ms in _WAITS_MS:
        seconds = [_Seconds(run, latency + max(latency, wait_ms), start_up_seconds) for run in runs]
        if capacity := _capacity(seconds):
            break
    calm = [each.calm(capacity) for each in seconds]
    loads, slow_shares = _slow_by_load(runs, calm, objective)
    calm_due = [run.due[second] for run, mask in zip(runs, calm, strict=True) for second in np.flatnonzero(mask)]
    failed = sum(due.failed for due in calm_due if due.failed < due.ok)

    patience = []
    if objective.latency_ms is not None:
        patience.append(objective.latency_ms - latency)
    if objective.first_chunk_ms is not None:
        patience.append(objective.first_chunk_ms - _usual_ms([due.first_chunk for run in runs for due in run.due]))
    return Serving(
        capacity=capacity,
        highest_load=max(float(_sustained(run.ok / np.maximum(run.ready, 1)).max()) for run in runs),
        highest_total=max(float(_sustained(run.ok).max()) for run in runs),
        queue_limit=_queue_limit(seconds, capacity, latency) if capacity else NEVER,
        latency=latency / 1000,
        patience=max(min(patience, default=NEVER), 0) / 1000,
        loads=loads,
        slow_shares=slow_shares,
        failed_share=failed / max(sum(due.ok + due.failed for due in calm_due), 1),
    )


def _usual_ms(seconds: Sequence[Histogram]) -> float:
    """The median latency of a second without a queue, of which a run is taken to have a tenth."""
    return float(np.quantile([percentile(each, 50) or 0 for each in seconds if each] or [0], 0.1))


def _over(histogram: Histogram, milliseconds: float | None) -> int:
    return 0 if milliseconds is None else sum(count for key, count in histogram.items() if float(key) > milliseconds)


def _sustained(values: Array, seconds: int = _SUSTAINED_SECONDS) -> Array:
    """The mean of each second with its neighbours."""
    return np.convolve(values, np.ones(seconds) / seconds, "same")


class _Seconds:
    """Which seconds of a run had queues. A request that took over `waited_ms` is taken to have been in one."""

    def __init__(self, run: Observed, waited_ms: float, start_up_seconds: float) -> None:
        self.run, self._start_up_seconds = run, start_up_seconds
        due = np.maximum([each.ok + each.failed + each.unfinished for each in run.due], 1)
        self.waited = np.array([_over(each.latency, waited_ms) + each.unfinished for each in run.due]) / due
        self.refused = np.array([each.failed for each in run.due]) / due

    @cached_property
    def overloaded(self) -> Array:
        full = (self.waited >= _WAITING_SHARE) | (self.refused >= _REFUSED_SHARE)
        return _sustained(_sustained(full) > 0.99) > 0

    @cached_property
    def telling(self) -> Array:
        """Overloaded seconds whose answers show the capacity.

        A pod may still work on requests that have timed out, and one that is starting up serves less.
        """
        run = self.run
        timeouts = np.array([line["failed"].get(TIMEOUT, 0) for line in run.lines])
        telling: Array = self.overloaded & run.pods_steady & (_sustained(timeouts) == 0) & (run.ok > 0)
        settled = telling.copy()
        for life in run.context.new_lives:
            ready = life.at("ready") - run.timeline.start
            if math.isfinite(ready):
                settled[int(ready) : int(ready + self._start_up_seconds)] = False
        return settled if settled.sum() >= _SUSTAINED_SECONDS else telling

    def calm(self, capacity: float | None) -> Array:
        """The seconds without an overload, and without the queue that one leaves behind."""
        run = self.run
        busy = self.overloaded | (_sustained(run.sent) > BUSY * (capacity or NEVER) * run.ready)
        queued = _sustained(self.waited + self.refused) > 0
        for second in range(1, len(busy)):
            busy[second] |= busy[second - 1] and queued[second]
        calm: Array = ~busy & (run.sent > 0) & (run.ready > 0)
        return calm


def _capacity(runs: Sequence[_Seconds]) -> float | None:
    pods = np.concatenate([each.run.ready[each.telling] for each in runs])
    answers = np.concatenate([each.run.ok[each.telling] for each in runs])
    if len(pods) < _SUSTAINED_SECONDS:
        return None
    for count in np.unique(pods):
        if np.sum(pods == count) >= _LASTING_SECONDS:
            _require_that_pods_add_up(runs, int(count), _middle(answers[pods == count]))

    # A second in which pods served much less than they were seen to is a stall, and not their capacity.
    seen = max(_steady_loads(each.run).max() for each in runs)
    at_capacity = answers + 1 >= _MIN_SHARE_OF_SEEN * seen * pods
    pods, answers = pods[at_capacity], answers[at_capacity]
    if len(pods) < _SUSTAINED_SECONDS:
        return None
    capacity = _middle(answers / pods)

    most = max(_sustained(each.run.ok, 5).max() for each in runs)
    if most < 1.15 * capacity * pods.min() and len(pods) < _LASTING_SECONDS:
        return None  # A hiccup.
    if most < 1.15 * capacity * pods.min():
        count = int(pods.min())
        raise NoFitError(
            f"With {words.count(count, 'pod')} the service was overloaded at {most:.0f} requests a second, and it "
            "never served more. So the runs do not show whether more pods help, or something that they share limits "
            f"them. Add a run with the same load and min_replicas of {2 * count} or more.",
            change={"min_replicas": 2 * count},
        )
    return capacity


def _steady_loads(run: Observed) -> Array:
    """The answers for each pod, as a mean over five seconds. 0 where the pods changed in those."""
    loads: Array = _sustained(run.ok / np.maximum(run.ready, 1), 5) * (_sustained(run.pods_steady, 5) > 0.99)
    return loads


def _middle(values: Array) -> float:
    """The mean of those near the median. The median itself would be a whole number of answers."""
    median = np.quantile(values, 0.5, method="nearest")
    return float(values[abs(values - median) <= 0.3 * median + 1].mean())


def _require_that_pods_add_up(runs: Sequence[_Seconds], pods: int, served: float) -> None:
    """Fail if that many overloaded pods served much less, each, than fewer pods had."""
    best, fewer = 0.0, 0
    for run in (each.run for each in runs):
        loads = _steady_loads(run) * (run.ready * 1.3 <= pods)
        if loads.max() > best:
            best, fewer = loads.max(), int(run.ready[loads.argmax()])
    if served / pods < _MIN_EFFICIENCY * best:
        raise NoFitError(
            f"More pods did not serve more in proportion: {words.count(fewer, 'pod')} answered {best * fewer:.0f} "
            f"requests a second, and {pods} were overloaded at {served:.0f}. Something that they share limits the "
            "service, such as a database or the nodes' CPU, and no HPA can change that. Lift that limit, or fit to a "
            f"run that stays below {served:.0f} requests a second.",
            load_factor=round(0.8 * served / max(each.run.sent.max() for each in runs), 2),
        )


def _queue_limit(runs: Sequence[_Seconds], capacity: float, latency_ms: float) -> float:
    """A pod that refuses requests has a full queue, whose length the good answers' latency shows."""
    refusing = [
        each.run.due[second]
        for each in runs
        for second in np.flatnonzero(each.telling & (each.refused >= _REFUSED_SHARE))
    ]
    # Requests that fail only by the client's timeout were not refused.
    timeouts = sum(line["failed"].get(TIMEOUT, 0) for each in runs for line in each.run.lines)
    if len(refusing) < _SUSTAINED_SECONDS or 2 * timeouts > sum(each.run.failed.sum() for each in runs):
        return NEVER
    longest = percentile(merged(due.latency for due in refusing), 90) or 0
    return max(longest - latency_ms, 0) / 1000 * capacity


def _slow_by_load(
    runs: Sequence[Observed], calm: Sequence[Array], objective: Objective
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The share of requests over the objective's latency, as a curve that rises with the load on a pod."""
    rows = []
    for run, mask in zip(runs, calm, strict=True):
        loads = _sustained(run.sent) / np.maximum(run.ready, 1)
        for second in np.flatnonzero(mask):
            due = run.due[second]
            slow = max(_over(due.latency, objective.latency_ms), _over(due.first_chunk, objective.first_chunk_ms))
            rows.append((loads[second], slow, max(sum(due.latency.values()), 1)))
    if not rows:
        return (0,), (0,)

    levels: list[Array] = []  # Each with the sums of the requests' loads, of the slow ones and of all.
    for level in np.array_split(np.array(sorted(rows)), min(_LOAD_LEVELS, len(rows))):
        load, slow_ones, timed = level.T
        if np.median(slow_ones) == 0:  # A rare second in which many were slow is a hiccup, and no effect of the load.
            slow_ones = slow_ones * (slow_ones < timed / 4)
        levels.append(np.array([(load * timed).sum(), slow_ones.sum(), timed.sum()]))
        while len(levels) > 1 and levels[-2][1] / levels[-2][2] > levels[-1][1] / levels[-1][2]:
            levels[-2:] = [levels[-2] + levels[-1]]
    return tuple(float(each[0] / each[2]) for each in levels), tuple(float(each[1] / each[2]) for each in levels)
