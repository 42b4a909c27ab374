"""What stands out in a run, in plain words. Each finding follows from the record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NotRequired, TypedDict

from ..model import figures
from ..model.lines import PodLine
from ..model.words import count
from .capacity import even_share
from .context import Context
from .decision import INSTANT
from .disruptions import DisruptionSummary
from .host import Starvation
from .overall import RunFigures
from .pods import Life, Mark, summarise_pod, time_in
from .reaction import StepSummary, arrival
from .scalings import ScalingSummary
from .steps import MAX_CLEAN_STEPS
from .timeline import ROUNDING_SECONDS, Timeline
from .worst import scale_ups, slowest

_LONG_NODE_WAIT_SECONDS = 5
_LONG_START_SECONDS = 30
# A pod that was Ready only for a moment, or under a trickle of load, may get no request by chance.
_MIN_MISSED_ANSWERS = 10
_SUBJECTS = {"latency": "Latency", "errors": "The error rate", "metric": "The scaling metric"}


class Finding(TypedDict):
    kind: str
    text: str
    advice: NotRequired[str]  # What to change. A report adds it, from tune/advice.py.


def with_advice(finding: Finding) -> str:
    return f"{finding['text']} What to change: {finding['advice']}" if "advice" in finding else finding["text"]


def _finding(kind: str, text: str) -> Finding:
    return {"kind": kind, "text": text}


def findings(
    context: Context,
    run: RunFigures,
    steps: list[StepSummary],
    scalings: list[ScalingSummary],
    disruptions: list[DisruptionSummary],
) -> list[Finding]:
    timeline = context.timeline
    if not timeline.has_load:
        return []
    watched = [life for life in context.new_lives if _watched_to_the_end(timeline, life)]
    return [
        *_measurement(context),
        *(_finding(each.kind, each.text) for each in context.interferences.in_brief()),
        *_service(context, run, steps),
        *(_longest_phase(steps) if context.load_shape == "steps" else _longest_phase_of_curve(scalings)),
        *_leading_metric(context, scalings),
        *_autoscaler(context, run),
        *_node_waits(timeline, context.new_lives),
        *_never_ready(timeline, watched),
        *_idle_pods(timeline, watched),
        *_health(timeline),
        *map(_disruption, disruptions),
    ]


def _measurement(context: Context) -> Iterator[Finding]:
    """What the figures should be read with."""
    if text := Starvation(context.timeline, context.breaches).finding():
        yield _finding("host_starved", text)
    if text := context.breaches.doubt():
        yield _finding("few_requests", text)


# --- The service


def _service(context: Context, run: RunFigures, steps: list[StepSummary]) -> Iterator[Finding]:
    if outside := run["outside_objective_s"]:
        yield _finding("outside_objective", f"The workload was outside the objective for {outside:.0f} s.")
    for index, step in enumerate(steps if len(steps) <= MAX_CLEAN_STEPS else ()):
        if step["outside_objective_s"] and step["recovered_s"] is None:
            yield _finding("not_recovered", _late_recovery(context, index))
            break
    if failed := run["requests"]["failed"]:
        cause, number = next(iter(run["requests"]["failures"].items()))
        yield _finding("failed_requests", f"{count(failed, 'request')} failed, {number:,} of them with: {cause}.")


def _late_recovery(context: Context, index: int) -> str:
    """How a step without a recovery ended, and when the workload did recover."""
    timeline, breaches, step = context.timeline, context.breaches, context.steps[index]
    last_breach = breaches.within(step.start, step.end)[-1]
    when = f"when {_what_ended(context, index)} at {timeline.offset(step.end):.0f} s"
    back_for = step.end - last_breach.end
    if back_for >= 0.5:
        text = f"The workload had been back within the objective for only {back_for:.0f} s {when}."
    else:
        subject = _SUBJECTS[breaches.last_cause(step.end)]
        text = f"{subject} was still over the objective {when}."
    if step.end >= timeline.end:
        return text
    recovered = breaches.late_recovery(step.start, step.end)
    if recovered is None:
        return f"{text} It had not recovered when the load ended at {timeline.offset(timeline.end):.0f} s."
    return f"{text} It recovered at {timeline.offset(recovered):.0f} s."


def _what_ended(context: Context, index: int) -> str:
    step, later = context.steps[index], context.steps[index + 1 :]
    if later and abs(later[0].start - step.end) < ROUNDING_SECONDS:
        return "the load rose" if later[0].up else "the load fell"
    return "the load ended" if step.end >= context.timeline.end else "a disruption began"


def _longest_phase(steps: list[StepSummary]) -> Iterator[Finding]:
    """On the way to a new pod's first answer or, if answers name no pod, until it was Ready."""
    until = arrival(steps)
    served = until.key == "first_served_s"
    phases = [each for each in figures.of(figures.PHASE, direction="up") if served or each.key != "first_request_s"]
    complete = [
        step for step in steps if until.value_in(step) and all(each.value_in(step) is not None for each in phases)
    ]
    if not complete:
        return
    step = max(complete, key=lambda step: until.value_in(step) or 0)
    phase = max(phases, key=lambda phase: phase.value_in(step) or 0)
    yield _finding(
        "longest_phase",
        f"After the step at {step['at_s']:.0f} s a new pod {'answered' if served else 'was Ready'} in "
        f'{until.value_in(step):.1f} s. The longest phase was "{phase.title}", with {phase.value_in(step):.1f} s.',
    )


def _longest_phase_of_curve(scalings: list[ScalingSummary]) -> Iterator[Finding]:
    scaling = slowest(scalings)
    if scaling is None or scaling["total_s"] is None:
        return
    key, seconds = max(scaling["phases"].items(), key=lambda phase: phase[1] or 0)
    yield _finding(
        "longest_phase",
        f"The slowest scale-up, from {scaling['replicas_before']} to {scaling['replicas_after']} at "
        f"{scaling['at_s']:.0f} s, took {scaling['total_s']:.1f} s from the load's call until its pods were Ready. "
        f'The longest phase was "{figures.find(figures.PHASE, key).title}", with {seconds:.1f} s.',
    )


def _disruption(disruption: DisruptionSummary) -> Finding:
    what = f"The drain of {disruption['node']}" if disruption["action"] == "drain" else "The eviction"
    evicted = disruption["pods_evicted"]
    effect = "fell into a watch gap" if evicted is None else f"removed {count(evicted, 'pod')}"
    parts = [f"{what} at {disruption['at_s']:.0f} s {effect}"]
    if disruption["requests_lost"] is not None:
        parts.append(f"{count(disruption['requests_lost'], 'request')} failed")
    if disruption["replaced_s"] is not None:
        parts.append(f"the replacements were Ready after {disruption['replaced_s']:.1f} s")
    text = "; ".join(parts) + "."
    if disruption["error"]:
        text += f" {disruption['error']}"
    return _finding("disruption", text)


# --- The autoscaler


def _leading_metric(context: Context, scalings: list[ScalingSummary]) -> Iterator[Finding]:
    """Only for an autoscaler with several metrics."""
    several = any(len(context.autoscaler.ratios(line)) > 1 for line in context.record.hpas)
    ups = scale_ups(scalings)
    led = Counter(each["metric"] for each in ups if each["metric"])
    if several and list(led.values()) == [len(ups)]:
        yield _finding("leading_metric", f"Of the HPA's metrics, {next(iter(led))} led every scale-up.")
    elif several and led:
        shares = ", and ".join(f"{metric} led {number}" for metric, number in led.most_common())
        yield _finding("leading_metric", f"Of {count(len(ups), 'scale-up')}, {shares}.")


def _autoscaler(context: Context, run: RunFigures) -> Iterator[Finding]:
    for limitation, seconds in context.autoscaler.limitations():
        if seconds >= 1:
            yield _finding(limitation.kind, f"{limitation.text} for {seconds:.0f} s.")

    timeline = context.timeline
    added_pods = any(move.up and move.cause != "other" for move in context.moves)
    if run["replicas"]["start"] is not None and not added_pods and not timeline.gap_share("target"):
        yield _finding("never_scaled", "The autoscaler never added a pod.")

    of_replicas = run["direction_changes"] or 0
    changes = [change for _, change in context.load.changes(timeline.start - INSTANT, timeline.end)]
    of_load = sum(before * after < 0 for before, after in pairwise(changes))
    if of_replicas > of_load + 1 and all(move.cause != "other" for move in context.moves):
        text = f"The replicas changed direction {count(of_replicas, 'time')}, and the load {count(of_load, 'time')}."
        yield _finding("oscillation", text)

    if pods := run["overshoot_pods"]:
        text = f"The HPA asked for up to {count(pods, 'pod')} more than the load demanded, its headroom included."
        yield _finding("overshoot", text)


# --- The pods


def _watched_to_the_end(timeline: Timeline, life: Life) -> bool:
    return not timeline.gap_share("pod") or not timeline.has_gap("pod", life.marks["created"], timeline.end)


def _waited(timeline: Timeline, life: Life, since: Mark, until: Mark) -> float:
    """Seconds between two marks. The wait also ends when the pod leaves, or with the load."""
    end = min(life.marks.get(until, timeline.end), life.marks.get("leaving", timeline.end))
    return end - life.marks.get(since, end)


def _node_waits(timeline: Timeline, lives: list[Life]) -> Iterator[Finding]:
    times = (time_in("node_wait_s", summarise_pod(timeline, life, None)) for life in lives)
    waits = [time for time in times if time and time.seconds >= _LONG_NODE_WAIT_SECONDS]
    if not waits:
        return
    text = f"{count(len(waits), 'pod')} waited up to {max(waits).seconds:.0f} s for nodes"
    if unscheduled := sum(wait.at_least for wait in waits):
        text += f", and {unscheduled} never got one"
    if message := next((life.scheduler_message for life in lives if life.scheduler_message), None):
        text += f". The scheduler said: {message.removesuffix('.')}"
    yield _finding("waited_for_nodes", f"{text}.")


def _never_ready(timeline: Timeline, lives: list[Life]) -> Iterator[Finding]:
    unready = [life for life in lives if "ready" not in life.marks]
    stuck = [life for life in unready if _waited(timeline, life, "scheduled", "ready") >= _LONG_START_SECONDS]
    if stuck:
        cause = next((f" ({life.trouble})" for life in stuck if life.trouble), "")
        yield _finding("never_ready", f"{count(len(stuck), 'pod')} got a node and never became Ready{cause}.")


def _idle_pods(timeline: Timeline, lives: list[Life]) -> Iterator[Finding]:
    identified = [life for life in lives if not life.unidentified]
    idle = [life for life in identified if _missed_answers(timeline, life) >= _MIN_MISSED_ANSWERS]
    if not idle:
        return
    if any("served" in life.marks for life in lives):
        yield _finding("idle_pods", f"{len(idle)} of {count(len(lives), 'new pod')} received no traffic while Ready.")
        return
    text = "No new pod received traffic."
    if timeline.record.header["settings"].get("keep_alive"):
        text += " Connections that are kept alive stay with the old pods."
    yield _finding("no_traffic", text)


def _missed_answers(timeline: Timeline, life: Life) -> float:
    """The answers that a Ready pod which gave none would have given under even balancing."""
    if "served" in life.marks or "ready" not in life.marks:
        return 0
    first = int(life.marks["ready"] - timeline.start) + 1
    last = int(life.marks.get("leaving", timeline.end) - timeline.start)
    return sum(even_share(timeline, second) for second in timeline.record.load[first:last])


def _health(timeline: Timeline) -> Iterator[Finding]:
    restarts = lost_readiness = 0
    previous: dict[str, PodLine] = {}
    for line in timeline.record.pods:
        before = previous.get(line["uid"])
        previous[line["uid"]] = line
        leaving = line["terminating"] or line.get("gone")
        if before and timeline.during_load(line["at"]) and not leaving:
            restarts += max(line.get("restarts", 0) - before.get("restarts", 0), 0)
            lost_readiness += before["ready"] and not line["ready"]
    if restarts:
        yield _finding("restarts", f"Containers restarted {count(restarts, 'time')} under the load.")
    if lost_readiness:
        text = f"Pods lost their readiness {count(lost_readiness, 'time')}, and took no traffic meanwhile."
        yield _finding("lost_readiness", text)
