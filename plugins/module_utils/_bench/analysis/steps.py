"""How long the cluster took to answer each change of the load. What never happened is None, with a reason."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

from ..record import Line
from .timeline import Timeline

# A decision and its pods come over separate watches, so a pod may arrive first by this much.
_ORDER_SECONDS = 0.25
# Two turns of the HPA. For that long after a change of load or of replicas, its next move may still belong to that.
_CARRY_OVER_SECONDS = 31


@dataclass
class Step:
    stage: int
    direction: str
    at_s: float
    load_before: str
    load_after: str
    decision_s: float | None = None
    first_ready_s: float | None = None
    first_served_s: float | None = None
    reasons: dict[str, str] = field(default_factory=dict)


class _UnknownError(Exception):
    """A mark, and with it all later ones, has no time."""


def _level(stage: Line) -> float:
    return float(stage["rate"] if "rate" in stage else stage["users"])


def _words(stage: Line) -> str:
    return f"{_level(stage):g}{'/s' if 'rate' in stage else ' users'}"


def steps(timeline: Timeline) -> list[Step]:
    """The first stage is a warm-up if the load rises after it. Otherwise it is a step, up from nothing."""
    stages = timeline.record["stage"]
    changes = [(before, after) for before, after in pairwise(stages) if _level(before) != _level(after)]
    if stages and _level(stages[0]) and not (changes and _level(changes[0][1]) > _level(stages[0])):
        changes.insert(0, ({"rate" if "rate" in stages[0] else "users": 0}, stages[0]))
    ends = [after["at"] for _, after in changes[1:]] + [timeline.end]
    return [_step(timeline, before, after, end) for (before, after), end in zip(changes, ends, strict=False)]


def _step(timeline: Timeline, before: Line, after: Line, end: float) -> Step:
    start, up = after["at"], _level(after) > _level(before)
    step = Step(
        after["number"], "up" if up else "down", round(start - timeline.start, 3), _words(before), _words(after)
    )
    try:
        decided = _decision(timeline, start, end, up=up)
        if _continues_a_ramp(timeline, after, up=up):
            raise _UnknownError("the load had just moved the same way, so the decision may answer that")
        step.decision_s = round(decided - start, 3)
        if not up:
            raise _UnknownError("the load fell")
        pods = _pods_added(timeline, max(decided - _ORDER_SECONDS, start), end)
        step.first_ready_s = round(_first_ready(timeline, pods, decided) - start, 3)
        step.first_served_s = round(_first_answer(timeline, pods) - start, 3)
    except _UnknownError as unknown:
        marks = ("decision_s", "first_ready_s", "first_served_s")
        step.reasons = {mark: str(unknown) for mark in marks if getattr(step, mark) is None}
    return step


def _continues_a_ramp(timeline: Timeline, stage: Line, *, up: bool) -> bool:
    return any(
        0 < stage["at"] - after["at"] < _CARRY_OVER_SECONDS and (_level(after) - _level(before)) * (1 if up else -1) > 0
        for before, after in pairwise(timeline.record["stage"])
    )


def _decision(timeline: Timeline, start: float, end: float, *, up: bool) -> float:
    moves: list[float] = [
        after["at"]
        for before, after in pairwise(timeline.record["target"])
        if timeline.start <= after["at"] < end and (after["desired"] - before["desired"]) * (1 if up else -1) > 0
    ]
    decided = next((at for at in moves if at >= start), None)
    if timeline.blind("target", start, decided or end):
        raise _UnknownError("the scale target was out of sight")
    if decided is None:
        direction = "up" if up else "down"
        raise _UnknownError(f"the autoscaler did not scale {direction} in this step{_excuse(timeline, end)}")
    if any(decided - _CARRY_OVER_SECONDS < at < start for at in moves):
        raise _UnknownError("the autoscaler was still answering the load before")
    return decided


def _excuse(timeline: Timeline, end: float) -> str:
    """What the HPA itself gave as the cause, at the end of the step."""
    conditions: Line = next((line["conditions"] for line in reversed(timeline.record["hpa"]) if line["at"] < end), {})
    for kind, status in (("ScalingActive", "False"), ("AbleToScale", "False"), ("ScalingLimited", "True")):
        if conditions.get(kind, {}).get("status") == status:
            return f" ({conditions[kind]['reason']}: {conditions[kind]['message']})"
    return ""


def _pods_added(timeline: Timeline, start: float, end: float) -> dict[str, Line]:
    first: dict[str, Line] = {}
    for line in timeline.record["pod"]:
        first.setdefault(line["uid"], line)
    return {uid: line for uid, line in first.items() if start <= line["at"] < end + _ORDER_SECONDS}


def _first_ready(timeline: Timeline, pods: dict[str, Line], decided: float) -> float:
    ready: float | None = next((p["at"] for p in timeline.record["pod"] if p["uid"] in pods and p["ready"]), None)
    if timeline.blind("pod", decided, ready or timeline.end):
        raise _UnknownError("the pods were out of sight")
    if ready is None:
        raise _UnknownError("no added pod became Ready")
    return ready


def _first_answer(timeline: Timeline, pods: dict[str, Line]) -> float:
    answers: dict[str, float] = {
        name: at for line in timeline.record["load"] for name, at in line["first_answers"].items()
    }
    if not answers.keys() & {line["name"] for line in timeline.record["pod"]}:
        raise _UnknownError("the answers do not name their pod")
    # A StatefulSet reuses names, so an answer from before the pod existed was another pod's.
    own = {pod["name"]: answers[pod["name"]] for pod in pods.values() if pod["name"] in answers}
    if any(own[pod["name"]] < pod["at"] for pod in pods.values() if pod["name"] in own):
        raise _UnknownError("an added pod has the name of an earlier one")
    if not own:
        raise _UnknownError("no added pod answered a request")
    return min(own.values())
