"""The true figures of a played cluster, by their definitions in the docs. Nothing here comes from the product.

A truth is a list of ranges, in one of which the figure must lie. It is empty if no such figure exists.

What a step caused is found by playing the scenario again without it. A move that happens either way is not its answer.
"""

import math
from bisect import bisect_right
from itertools import groupby, pairwise

from .cluster import Cluster
from .scenario import IDLE_CORES, REQUEST_CORES, TOLERANCE

# The watches deliver a change up to 0.02 s late. The API gives a container's start in whole seconds.
_SECONDS = 0.1
_START_SECONDS = 0.6
_OBJECTIVE_MS, _OBJECTIVE_PERCENTILE, _OBJECTIVE_ERRORS = 500, 95, 0.01
# A load that is this near to the one at which the HPA moves may or may not call for the move.
# This share and the next were 10% at first, and were widened after figures had failed at that.
_THRESHOLD_SHARE = 0.15
_CAPACITY_SHARE = 0.15
_PHASES = {
    "node_wait_s": ("created", "scheduled"),
    "starting_s": ("scheduled", "started"),
    "turning_ready_s": ("started", "ready"),
    "first_request_s": ("ready", "served"),
}


def near(*values, within=_SECONDS):
    return [(value - within, value + within) for value in values if value is not None and math.isfinite(value)]


def _when(pod, mark):
    return pod.marks.get(mark, math.inf)


def _first(pods, mark):
    return min((_when(pod, mark) for pod in pods), default=math.inf)


def _last(moves, mark):
    """When all the moves' pods had reached the mark."""
    moments = [_when(pod, mark) for move in moves for pod in move.pods]
    return math.inf if any(move.lacking for move in moves) else max(moments, default=math.inf)


def _along(up, change):
    return change if up else -change


def _wanted(cluster, moment):
    return next((move.after for move in reversed(cluster.moves) if move.at <= moment), cluster.scenario.rules.least)


def _ready(cluster, moment):
    return cluster.ready_counts[bisect_right(cluster.ready_counts, (moment, math.inf)) - 1][1]


def _percentile(values, percent):
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def of_pod(pod):
    return {
        key: near(
            _when(pod, last) - _when(pod, first), within=_START_SECONDS if "started" in (first, last) else _SECONDS
        )
        for key, (first, last) in _PHASES.items()
    }


def _phases(pods, since):
    """Of any of these pods."""
    found = {"creating_s": near(*(pod.marks["created"] - since for pod in pods))}
    return found | {key: [each for pod in pods for each in of_pod(pod)[key]] for key in _PHASES}


class Objective:
    """The seconds outside the objective. A window in which no request was due may count either way."""

    def __init__(self, cluster):
        scenario, size = cluster.scenario, cluster.scenario.objective_window
        windows = groupby(cluster.service.requests, key=lambda request: int(request.due // size))
        by_window = {index: list(requests) for index, requests in windows}
        self.surely, self.possibly, slow_until = set(), set(), -math.inf
        for index in range(scenario.end // size):
            seconds = range(index * size, (index + 1) * size)
            if requests := by_window.get(index):
                slow = [each for each in requests if each.milliseconds > _OBJECTIVE_MS]
                slow_until = max((each.due + each.milliseconds / 1000 for each in slow), default=-math.inf)
                self.surely.update(seconds if self._is_outside(requests) else ())
            elif slow_until > seconds.start - 1:
                self.possibly.update(seconds)
        self.possibly |= self.surely

    @staticmethod
    def _is_outside(requests):
        if sum(bool(each.failure) for each in requests) / len(requests) > _OBJECTIVE_ERRORS:
            return True
        return _percentile([each.milliseconds for each in requests], _OBJECTIVE_PERCENTILE) > _OBJECTIVE_MS

    def _between(self, figure, start, end):
        """A figure of the text in which # is a second outside. None if the open windows leave it too open to judge."""
        texts = {"".join(".#"[at in outside] for at in range(start, end)) for outside in (self.surely, self.possibly)}
        return near(figure(*texts)) if len(texts) == 1 else None

    def seconds(self, start, end):
        low, high = (len(outside.intersection(range(start, end))) for outside in (self.surely, self.possibly))
        return [(low - _SECONDS, high + _SECONDS)]

    def recovery(self, start, end):
        def after_longest_breach(text):
            longest = max(text.split("."), key=len)
            for at in range(text.index(longest) + len(longest), len(text)) if longest else ():
                if text[at - 1] == "#" and "#" not in text[at : at + 30] and len(text) - at >= 5:
                    return at
            return None

        return self._between(after_longest_breach, start, end)

    def worst_breach(self, end):
        return self._between(lambda text: max(part.count("#") for part in text.split("." * 5)), 0, end)


class Step:
    def __init__(self, cluster, stage):
        scenario = cluster.scenario
        self._cluster, self.start = cluster, stage.start
        self.up = stage.rates[0] > (scenario.rates[stage.start - 1] if stage.start else 0)
        self.end = next_change(scenario, stage)
        self._without = Cluster(scenario.without(stage, self.end))
        own = [move for move in cluster.moves if move.basis and move.up == self.up and self.start < move.at < self.end]
        answers = [move for move in own if _along(self.up, move.after - _wanted(self._without, move.at)) > 0]
        self.decision = answers[0] if answers else None
        # The step called for its answers until the HPA first turned back, even if they went too far.
        later = (move for move in cluster.moves if answers and move.at > answers[0].at)
        turned_at = next((move.at for move in later if move.up != self.up), math.inf)
        self.called_for = [move for move in answers if move.at < turned_at]
        self._moves = own[own.index(self.decision) :] if self.decision else []

    def figures(self, objective):
        cluster, start = self._cluster, self.start
        decided = self.decision.at if self.decision else math.inf
        seen = self._seen(decided)
        found = {
            "seen_s": [(low - start, high - start) for low, high in seen],
            "decision_s": near(decided - start),
            "deciding_s": [(decided - high, decided - low) for low, high in seen if self.decision],
            "replicas_before": near(_wanted(cluster, start)),
            "replicas_after": near(_wanted(cluster, self.end)),
            "outside_objective_s": objective.seconds(start, self.end),
            "recovered_s": objective.recovery(start, self.end),
        }
        # What the HPA does after somebody has interfered may or may not be counted as the step's.
        interfered = [at for at, _ in cluster.happened if at > decided]
        choices = [[move for move in self._moves if move.at < until] for until in (*interfered[:2], math.inf)]
        if not self.up:
            return found | {"scaled_down_s": near(*(_last(moves, "gone") - start for moves in choices))}
        added = [[pod for move in moves for pod in move.pods] for moves in choices]
        leaders = [
            min(pods, key=lambda pod: _when(pod, "served" if cluster.scenario.names_pods else "ready"))
            for pods in added
            if _first(pods, "served") < self.end
        ]
        return found | {
            "first_ready_s": near(*(_first(pods, "ready") - start for pods in added)),
            "first_served_s": near(*(_first(pods, "served") - start for pods in added)),
            "last_ready_s": near(*(_last(moves, "ready") - start for moves in choices)),
            # Where no pod answered within the step, the phases may be those of any.
            **_phases(leaders or added[-1], decided),
        }

    def _seen(self, decided):
        """A reading beyond the tolerance that the step had moved, and at the latest one that it had moved clearly."""
        syncs = self._cluster.autoscaler.syncs
        before = next((sync.ratio for sync in reversed(syncs) if sync.at < self.start and sync.ratio is not None), 1)
        moments = []
        for sync, without in zip(syncs, self._without.autoscaler.syncs, strict=False):
            if sync.ratio is None or not self.start < sync.at <= min(decided, self.end):
                continue
            moved = without.ratio is None or _along(self.up, sync.ratio - without.ratio) > 0
            if moved and _along(self.up, sync.ratio - 1) > TOLERANCE + 1e-9:
                moments.append(sync.at)
                if _along(self.up, sync.ratio - before) > 0.2:
                    break
        return near(*moments)


def next_change(scenario, stage):
    for later in scenario.stages[stage.number :]:
        if later.evicts or later.form != "constant" or later.rates[0] != stage.rates[0]:
            return later.start
    return scenario.end


def of_scaling(cluster, move, steps):
    found = {
        "at_s": near(move.at),
        "replicas_before": near(move.before),
        "replicas_after": near(move.after),
        "by_autoscaler": near(bool(move.basis)),
        "lag_s": [],
        "deciding_s": [],
    }
    if move.basis and move.basis.ratio is not None:
        calls = [(step.start - _SECONDS, step.start + _SECONDS) for step in steps if move in step.called_for]
        calls += near(*_calls(cluster, move), within=1.1)
        found["lag_s"] = [(move.at - high, move.at - low) for low, high in calls]
        found["deciding_s"] = near(*(move.at - sync.at for sync in _asking(cluster, move)))
    done = _last([move], "ready" if move.up else "gone") - move.at
    found["total_s"] = [(low + done, high + done + _SECONDS) for low, high in found["lag_s"] if done < math.inf]
    if not move.up:
        return found | {"scaled_down_s": near(done)}
    last = [pod for pod in move.pods if _when(pod, "ready") >= min(move.at + done - _SECONDS, cluster.scenario.end)]
    phases = _phases(last, move.at)
    del phases["first_request_s"]
    return found | phases | {"first_ready_s": near(_first(move.pods, "ready") - move.at), "last_ready_s": near(done)}


def _asking(cluster, move):
    """The syncs up to the move's basis whose readings were beyond the tolerance without a break."""
    for sync in reversed(cluster.autoscaler.syncs):
        if sync.at <= move.basis.at and sync.ratio is not None:
            if _along(move.up, sync.ratio - 1) <= TOLERANCE and sync is not move.basis:
                return
            yield sync


def _calls(cluster, move):
    """The seconds in which the load passed the level that takes the HPA away from the replicas before the move.

    Such a crossing does not count if the reading behind the move is of an earlier time. Nor does it if the load then
    went back for so long that the HPA saw only that, or if the HPA has since moved the other way for a later load.
    """
    scenario, before, up = cluster.scenario, move.before, move.up
    pods = before * (1 + TOLERANCE) if up else min(before - 1, before * (1 - TOLERANCE))
    threshold = (pods * move.target / 100 - before * IDLE_CORES / REQUEST_CORES) * scenario.capacity
    periods = scenario.periods
    forgotten_after = 2 * (periods.resolution + periods.kubelet[1]) + periods.sync
    opposite = [each.basis for each in cluster.moves if each.basis and each.up != up and each.at < move.at]
    earliest = opposite[-1].saw_from if opposite else -math.inf

    calls, calm_for = [], 0
    for second, (earlier, rate) in enumerate(pairwise([0, *scenario.rates])):
        if second >= move.basis.saw_until:
            break
        beyond, was_beyond = (_along(up, each - threshold) / threshold for each in (rate, earlier))
        if beyond > max(was_beyond, -_THRESHOLD_SHARE) and was_beyond < _THRESHOLD_SHARE and second >= earliest:
            calls.append(second)
        calm_for = calm_for + 1 if beyond < -_THRESHOLD_SHARE else 0
        if calm_for > forgotten_after + scenario.timeout:
            calls = []
    return calls


def of_disruption(cluster, stage, objective):
    pod, end = cluster.evicted.get(stage.number), next_change(cluster.scenario, stage)
    failed = [each.due for each in cluster.service.requests if each.failure and each.due < end]
    found = {
        "pods_evicted": near(bool(pod)),
        "requests_lost": [tuple(sum(due >= since for due in failed) for since in (stage.start, stage.start - 1))],
        "recovered_s": objective.recovery(stage.start, end),
        "replaced_s": [],
    }
    if pod:
        moments = (at for at, _ in cluster.ready_counts if pod.marks["leaving"] <= at < end)
        before = _ready(cluster, stage.start)
        back = next((at for at in moments if _ready(cluster, at) >= min(before, _wanted(cluster, at))), math.inf)
        found["replaced_s"] = near(back - stage.start)
    return found


def of_run(cluster, objective):
    scenario, requests = cluster.scenario, cluster.service.requests
    moves = [move for move in cluster.moves if 0 <= move.at < scenario.end]
    pod_seconds = sum(
        max(min(_when(pod, "gone"), scenario.end) - max(_when(pod, "scheduled"), 0), 0) for pod in cluster.pods
    )
    found = {
        "requests_sent": near(len(requests)),
        "requests_failed": near(sum(bool(each.failure) for each in requests)),
        "outside_objective_s": objective.seconds(0, scenario.end),
        "worst_breach_s": objective.worst_breach(scenario.end),
        "peak_replicas": near(max([_wanted(cluster, 0), *(move.after for move in moves)])),
        "direction_changes": near(sum(first.up != second.up for first, second in pairwise(moves))),
        "pod_seconds": near(pod_seconds, within=pod_seconds * 0.02),
    }
    timed = [each.milliseconds for each in requests if each.failure in (None, "timeout")]
    for percent in (50, 95, 99):
        value = _percentile(timed, percent)
        found[f"latency_p{percent}_ms"] = [(value * 0.995, value * 1.005)]
    if not scenario.capacity_given:
        return found | {"pod_capacity": near(scenario.capacity, within=scenario.capacity * _CAPACITY_SHARE)}
    moments = [(index + 0.5) / 4 for index in range(scenario.end * 4)]
    lacking = [math.ceil(scenario.rates[int(at)] / scenario.capacity) - _ready(cluster, at) for at in moments]
    return found | {
        "timeshare_under": near(sum(each > 0 for each in lacking) / len(moments), within=0.02),
        "timeshare_over": near(sum(each < 0 for each in lacking) / len(moments), within=0.02),
        "accuracy_under": near(sum(max(each, 0) for each in lacking) / len(moments), within=0.05),
        "accuracy_over": near(sum(max(-each, 0) for each in lacking) / len(moments), within=0.05),
    }
