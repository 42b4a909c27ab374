"""What stands out in a run, in plain words. Each finding follows from the record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from ..._kube.resources import dig
from .autoscaler import seconds_in
from .pods import Life
from .timeline import Timeline

Summary = Mapping[str, Any]
Finding = tuple[str, str]

_PHASES = {
    "metrics_s": "waiting for the HPA to see the load",
    "deciding_s": "between the HPA's reading and its decision",
    "creating_s": "waiting for the pod to be created",
    "node_wait_s": "waiting for a node",
    "starting_s": "pulling and starting the pod",
    "turning_ready_s": "waiting for the pod to turn Ready",
    "first_request_s": "waiting for traffic to reach the Ready pod",
}
_CONDITIONS = (
    ("at_max_replicas", ("ScalingLimited", "True", "TooManyReplicas"), "The HPA was held at maxReplicas"),
    ("scale_up_limited", ("ScalingLimited", "True", "ScaleUpLimit"), "The HPA was held back by its scale-up policy"),
    ("no_metrics", ("ScalingActive", "False", None), "The HPA had no usable metrics"),
    ("unable_to_scale", ("AbleToScale", "False", None), "The HPA was unable to scale"),
)
_LONG_SECONDS = 5


def findings(timeline: Timeline, lives: list[Life], summary: Summary) -> list[dict[str, str]]:
    if timeline.end <= timeline.start:
        return []
    found = (
        *_service(summary),
        *_where_the_time_went(summary),
        *_autoscaler(timeline, summary),
        *_new_pods(timeline, lives),
        *_health(timeline),
        *_disruptions(summary),
    )
    return [{"kind": kind, "text": text} for kind, text in found]


def _count(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'' if number == 1 else 's'}"


def _service(summary: Summary) -> Iterator[Finding]:
    if outside := summary["outside_objective_s"]:
        yield "outside_objective", f"The workload was outside the objective for {outside:.0f} s."
    for step in summary["steps"]:
        if step["outside_objective_s"] and step["recovered_s"] is None:
            yield "not_recovered", f"It had not recovered by the end of the step at {step['at_s']:.0f} s."
            break
    if failed := summary["requests"]["failed"]:
        cause, count = next(iter(summary["requests"]["failures"].items()))
        yield "failed_requests", f"{_count(failed, 'request')} failed, {count} of them by: {cause}."


def _where_the_time_went(summary: Summary) -> Iterator[Finding]:
    whole = [step for step in summary["steps"] if step["first_served_s"] and None not in step["phases"].values()]
    if step := max(whole, key=lambda step: step["first_served_s"], default=None):
        name, seconds = max(step["phases"].items(), key=lambda phase: phase[1])
        yield (
            "longest_phase",
            f"After the step at {step['at_s']:.0f} s a new pod answered in {step['first_served_s']:.1f} s. "
            f"The largest part, {seconds:.1f} s, was spent {_PHASES[name]}.",
        )


def _autoscaler(timeline: Timeline, summary: Summary) -> Iterator[Finding]:
    for kind, condition, text in _CONDITIONS:
        if (seconds := seconds_in(timeline, *condition)) >= 1:
            yield kind, f"{text} for {seconds:.0f} s."
    steps, replicas = summary["steps"], summary["replicas"]
    if replicas["start"] is not None and replicas["peak"] == replicas["start"] and not timeline.blind_share("target"):
        yield "never_scaled", "The autoscaler never added a pod."
    turns = sum(before["direction"] != after["direction"] for before, after in pairwise(steps))
    if (summary["direction_changes"] or 0) > turns + 1:
        changes = summary["direction_changes"]
        yield "oscillation", f"The replicas changed direction {changes} times, and the load {_count(turns, 'time')}."
    if pods := summary["overshoot_pods"]:
        yield (
            "overshoot",
            f"The HPA asked for up to {_count(pods, 'pod')} more than the load demanded, its headroom included.",
        )


def _new_pods(timeline: Timeline, lives: list[Life]) -> Iterator[Finding]:
    new = [life for life in lives if timeline.start <= life.marks["created"] < timeline.end]
    if timeline.blind_share("pod"):
        new = [life for life in new if not timeline.blind("pod", life.marks["created"], timeline.end)]

    def waited(life: Life, since: str, until: str) -> float:
        end = min(life.marks.get(mark, timeline.end) for mark in (until, "leaving"))
        return end - life.marks.get(since, end)

    waiting = [life for life in new if waited(life, "created", "scheduled") >= _LONG_SECONDS]
    if waiting:
        longest = max(waited(life, "created", "scheduled") for life in waiting)
        never = sum("scheduled" not in life.marks for life in waiting)
        ending = f", and {never} never got one." if never else "."
        yield "waited_for_nodes", f"{_count(len(waiting), 'pod')} waited up to {longest:.0f} s for nodes{ending}"
    stuck = [
        life for life in new if "ready" not in life.marks and waited(life, "scheduled", "ready") >= 6 * _LONG_SECONDS
    ]
    if stuck:
        cause = next((f" ({life.trouble})" for life in stuck if life.trouble), "")
        yield "never_ready", f"{_count(len(stuck), 'pod')} got a node and never became Ready{cause}."
    # A pod that was Ready only for a moment, or under a trickle of load, may simply not have had its turn.
    idle = [life for life in new if not life.doubt and _turns_missed(timeline, life) >= 10]
    if idle and not any("served" in life.marks for life in new):
        kept = dig(timeline.record.header, "settings", "keep_alive")
        yield "no_traffic", "No new pod received traffic." + (" Kept connections stay with the old pods." * bool(kept))
    elif idle:
        yield "idle_pods", f"{len(idle)} of {_count(len(new), 'new pod')} received no traffic while Ready."


def _turns_missed(timeline: Timeline, life: Life) -> float:
    """The answers that a pod which gave none would have given under even balancing."""
    if "served" in life.marks or "ready" not in life.marks:
        return 0
    first, last = (int(life.marks.get(mark, timeline.end) - timeline.start) for mark in ("ready", "leaving"))
    return float(sum(s["ok"] / max(timeline.ready.at(s["at"]), 1) for s in timeline.record["load"][first + 1 : last]))


def _health(timeline: Timeline) -> Iterator[Finding]:
    last: dict[str, Mapping[str, Any]] = {}
    seen: Counter[str] = Counter()
    for line in timeline.record["pod"]:
        before, last[line["uid"]] = last.get(line["uid"]), line
        if before and timeline.start <= line["at"] < timeline.end and not (line["terminating"] or line.get("gone")):
            seen["restarts"] += max(line.get("restarts", 0) - before.get("restarts", 0), 0)
            seen["unready"] += before["ready"] and not line["ready"]
    if seen["restarts"]:
        yield "restarts", f"Containers restarted {_count(seen['restarts'], 'time')} under the load."
    if seen["unready"]:
        text = f"Pods lost their readiness {_count(seen['unready'], 'time')}, and took no traffic meanwhile."
        yield "lost_readiness", text


def _disruptions(summary: Summary) -> Iterator[Finding]:
    for each in summary["disruptions"]:
        what = f"The drain of {each['node']}" if each["action"] == "drain" else "The eviction"
        pods = (
            "was not seen whole" if each["pods_evicted"] is None else f"removed {_count(each['pods_evicted'], 'pod')}"
        )
        parts = [f"{what} at {each['at_s']:.0f} s {pods}"]
        if each["requests_lost"] is not None:
            parts.append(f"{_count(each['requests_lost'], 'request')} failed")
        if each["replaced_s"] is not None:
            parts.append(f"the replacements were Ready after {each['replaced_s']:.1f} s")
        yield "disruption", "; ".join(parts) + "." + (f" {each['error']}" if each["error"] else "")
