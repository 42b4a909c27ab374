"""The record that a run would have written of a played cluster. Its requests pass through the generator's own tally."""

import math
from bisect import bisect_right

from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.tally import Outcome, Tally

from .autoscaler import spec_of
from .cluster import EPOCH
from .scenario import GRAIN, LOCAL, REQUEST_CORES, SOURCES

_BEGINS = -10
_DELIVERY_SECONDS = 0.02


def _line(kind, at, /, **fields):
    return {"type": kind, "at": round(EPOCH + at, 4), **fields}


def record_of(cluster):
    scenario = cluster.scenario
    load = list(_load(cluster))
    over = load[-1]["at"] - EPOCH  # The run goes on until its last request has ended.
    settings = {"provider": "existing", "objective_window": scenario.objective_window}
    if scenario.periods == LOCAL:
        settings |= {"local_sync_period": LOCAL.sync, "local_metrics_resolution": LOCAL.resolution}
    if scenario.capacity_given:
        settings["pod_capacity"] = scenario.capacity
    container = {"name": "web", "image": "web", "resources": {"requests": {"cpu": str(REQUEST_CORES)}}}
    subject = {"namespace": "shop", "kind": "Deployment", "name": "web", "hpa": spec_of(scenario.rules)}
    lines = [
        _line("run", _BEGINS - 1, format=1, run_id=str(scenario.seed), owner="test", metadata={}, settings=settings),
        _line("subject", _BEGINS - 1, **subject, containers=[container], kubernetes_version="v1.34.3"),
        *(line for source in SOURCES for line in _watched(cluster, source) if line["at"] < EPOCH + over),
        _line("load_start", 0, url="http://web/"),
        *(_stage(stage, scenario) for stage in scenario.stages),
        *load,
        *_usage(cluster),
        *_evictions(cluster),
        _line("load_end", scenario.end),
        *_refusals(cluster, over),
        _line("end", over + 0.1, error=None),
    ]
    return sorted(lines, key=lambda line: line["at"])


def _stage(stage, scenario):
    rates = stage.rates
    line = _line("stage", stage.start, number=stage.number, duration=len(rates), rate=rates[0])
    if stage.form == "ramp":
        half_a_second = (rates[1] - rates[0]) / 2
        line |= {"rate": round(rates[0] - half_a_second, 6), "to": round(rates[-1] + half_a_second, 6)}
    if stage.form == "curve":
        line |= {"rate": sum(rates) / len(rates), "curve": [[at, rates[at]] for at in range(0, len(rates), GRAIN)]}
    return line | ({"arrivals": "poisson"} if scenario.poisson else {}) | ({"evict": 1} if stage.evicts else {})


def _load(cluster):
    scenario, tally = cluster.scenario, Tally(EPOCH)

    def waited_ms(request):
        return min(request.milliseconds, scenario.timeout * 1000)

    for request in sorted(cluster.service.requests, key=lambda request: request.due + waited_ms(request) / 1000):
        due = EPOCH + request.due
        outcome = Outcome(request.failure, waited_ms(request), pod=request.pod if scenario.names_pods else None)
        tally.ended(due + waited_ms(request) / 1000, outcome, tally.sent(due, due))
    while tally.has_more or tally.next_second < scenario.end:
        yield tally.close_second()


def _usage(cluster):
    scenario = cluster.scenario
    regular = range(1, scenario.end, min(max(scenario.end // 24, 5), 30))
    for at in sorted({*regular, *(stage.end for stage in scenario.stages)}):
        _, metrics = cluster.usage[bisect_right(cluster.usage, at, key=lambda scrape: scrape[0]) - 1]
        pods = [
            {"pod": name, "until": math.floor(EPOCH + end), "window_s": end - start, "cpu": {"web": cores}}
            for name, (start, end, cores) in metrics.items()
        ]
        yield _line("usage", at, pods=pods)


def _evictions(cluster):
    for stage in cluster.scenario.stages:
        if stage.evicts:
            pod = cluster.evicted.get(stage.number)
            names = [pod.name] if pod else []
            yield _line("disruption", stage.start + 0.01, stage=stage.number, action="evict", node=None, pods=names)
            gone = pod.marks["gone"] if pod else stage.start
            yield _line("disruption_end", gone + _DELIVERY_SECONDS, stage=stage.number, error=None)


def _refusals(cluster, at):
    """The cluster autoscaler tells of a quota only in the pods' events."""
    if cluster.scenario.shortage == "nodes_refused":
        waiting = (name for when, _, name, state in cluster.changes if when < at and state.get("trouble"))
        if name := next(waiting, None):
            yield _line("pod_event", at, uid=name, reason="FailedScaleUp", message="quota exceeded")


# --- The watches


def _watched(cluster, source):
    """As the observer does, it writes a line only when an object has changed."""
    last = {}
    for at, name, state, listed in _delivered(cluster, source):
        if name is None:
            yield _line(state["type"], at, source=source) | state
        elif state != last.get(name) and (name in last or not (listed and state.get("gone"))):
            # A list finds only that an object is missing, and not in what state it went.
            last[name] = last[name] | {"gone": True} if listed and state.get("gone") else state
            yield _line(source, at, uid=name, name=name, **last[name]) | ({"listed": True} if listed else {})


def _delivered(cluster, source):
    """Each change with the time of its arrival, and whether a list found it. Without a name it is a gap's edge."""
    changes = [(at, name, state) for at, each, name, state in cluster.changes if each == source]
    if source == "node":
        changes = [(-math.inf, "node", {"ready": "True", "schedulable": True})]
    gaps = [(gap.start, gap.end, gap.resumed) for gap in cluster.scenario.gaps if gap.source == source]
    delay = _DELIVERY_SECONDS * cluster.scenario.random(source).random()
    arrivals = [(at + delay, name, state) for at, name, state in changes]
    connected_from = -math.inf
    for start, end, resumed in [(-math.inf, _BEGINS, False), *gaps, (math.inf, math.inf, False)]:
        yield from ((at, name, state, False) for at, name, state in arrivals if connected_from <= at < start)
        if start == math.inf:
            return
        missed = [(name, state) for at, name, state in arrivals if start <= at < end]
        if start > _BEGINS:
            yield start, None, {"type": "lost", "reason": "Cut."}, False
        synced = (end, None, {"type": "synced", "resumed": resumed}, False)
        if resumed:
            yield from [synced, *((end + 0.0002, name, state, False) for name, state in missed)]
        else:
            yield from [*((end - 0.0002, name, state, True) for name, state in dict(missed).items()), synced]
        connected_from = end
