"""The life of each pod, from its creation to its first answer and its end."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict

from ..model import figures, words
from ..model.lines import PodLine
from ..model.reasons import Code, Explained
from .missing import MissingError, Reasons
from .timeline import ORDER_SECONDS, Timeline

Mark = Literal["created", "unschedulable", "scheduled", "started", "ready", "served", "leaving", "gone"]

# Each phase, by the marks that it runs between.
PHASES: dict[str, tuple[Mark, Mark]] = {
    "node_wait_s": ("created", "scheduled"),
    "starting_s": ("scheduled", "started"),
    "turning_ready_s": ("started", "ready"),
    "first_request_s": ("ready", "served"),
}
_NEVER_REACHED: dict[Mark, tuple[Code, str]] = {
    "scheduled": (Code.POD_NOT_SCHEDULED, "the pod never got a node"),
    "started": (Code.POD_NOT_STARTED, "the pod never started"),
    "ready": (Code.POD_NOT_READY, "the pod never became Ready"),
}
_START_REPORTED_WITHIN_SECONDS = 3


class Unfinished(TypedDict):
    """The phase that a pod was still in when it was deleted or the load ended, and how long it had lasted."""

    phase: str
    seconds: float


class PodSummary(Explained):
    name: str
    node: str | None
    stage: int | None  # Of the step that added it.
    created_s: float
    node_wait_s: float | None
    starting_s: float | None
    turning_ready_s: float | None
    first_request_s: float | None
    unfinished: Unfinished | None
    scheduler_message: str | None  # Why it was first found unschedulable.


class Time(NamedTuple):
    seconds: float
    at_least: bool

    def __str__(self) -> str:
        return f"at least {words.seconds(self.seconds)}" if self.at_least else words.seconds(self.seconds)


def time_in(phase: str, pod: PodSummary) -> Time | None:
    """How long the pod spent in a phase. One that never ended gives a lower bound."""
    unfinished, seconds = pod["unfinished"], figures.find(figures.POD, phase).value_in(pod)
    if unfinished and unfinished["phase"] == phase:
        return Time(unfinished["seconds"], at_least=True)
    return None if seconds is None else Time(seconds, at_least=False)


@dataclass(eq=False)
class Life:
    name: str
    node: str | None = None
    marks: dict[Mark, float] = field(default_factory=dict)  # When it first reached each state.
    uid: str = ""
    trouble: str | None = None
    scheduler_message: str | None = None
    unidentified: str | None = None  # Why its answers cannot be told from those of other pods.

    def at(self, mark: Mark) -> float:
        """When it reached the mark. Infinite if it never did."""
        return self.marks.get(mark, math.inf)

    def require(self, mark: Mark) -> float:
        """When it reached the mark. If it never did, the reason names the first state that it missed."""
        if mark in self.marks:
            return self.marks[mark]
        for earlier, (code, text) in _NEVER_REACHED.items():
            if earlier not in self.marks:
                raise MissingError(code, f"{text} ({self.trouble})" if self.trouble else text)
        if self.unidentified:
            raise MissingError(Code.POD_UNIDENTIFIED, self.unidentified)
        raise MissingError(Code.POD_NOT_SERVING, "the pod answered no request")


def find_lives(timeline: Timeline) -> list[Life]:
    """Every pod of the record, in order of creation."""
    by_uid: dict[str, Life] = {}
    for line in timeline.record.pods:
        _advance(by_uid.setdefault(line["uid"], Life(line["name"], uid=line["uid"])), line)
    lives = list(by_uid.values())
    first_answers = {name: at for line in timeline.record.load for name, at in line["first_answers"].items()}
    _mark_first_answers(lives, first_answers)
    return lives


def _advance(life: Life, line: PodLine) -> None:
    """Mark the states that the line shows for the first time. One line may show several."""
    at, marks = line["at"], life.marks
    life.node = line.get("node") or life.node
    life.trouble = line.get("trouble") or life.trouble
    started = line.get("started") or line["ready"]

    marks.setdefault("created", at)
    if line.get("trouble") == "Unschedulable" and not life.node:
        marks.setdefault("unschedulable", at)
        life.scheduler_message = life.scheduler_message or line.get("scheduler_message")
    if life.node or started:
        marks.setdefault("scheduled", at)
    if started:
        marks.setdefault("started", max(_start_time(line), marks["scheduled"]))
    if line["ready"]:
        marks.setdefault("ready", at)
    if line["terminating"] or line.get("gone"):
        marks.setdefault("leaving", at)
    if line.get("gone"):
        marks.setdefault("gone", at)


def _start_time(line: PodLine) -> float:
    """When the pod's containers started.

    A kubelet reports a start a second or so late, so its own stamp is better. That is in whole seconds and by the
    node's clock, so it is used only if it is plausible.
    """
    seen, stamp = line["at"], line.get("started_at")
    if stamp and 0 <= seen - stamp <= _START_REPORTED_WITHIN_SECONDS:
        return min(stamp + 0.5, seen)
    return seen


def _mark_first_answers(lives: list[Life], first_answers: dict[str, float]) -> None:
    answers_name_pods = any(life.name in first_answers for life in lives)
    for life in lives:
        if not answers_name_pods:
            life.unidentified = "the answers do not name their pod"
        elif first_answers.get(life.name, math.inf) < life.marks["created"]:  # A StatefulSet reuses names.
            life.unidentified = "an added pod has the name of an earlier one"
        elif life.name in first_answers:
            life.marks["served"] = first_answers[life.name]


def require_phase_watched(timeline: Timeline, start: float, end: float, last: Mark) -> None:
    """Give up a phase that a watch gap touches. A first answer comes from the generator, and needs no watch."""
    timeline.require_watch("pod", start, start if last == "served" else end)


def _phase(timeline: Timeline, life: Life, first: Mark, last: Mark) -> float:
    start, end = life.require(first), life.require(last)
    require_phase_watched(timeline, start, end, last)
    if end < start - ORDER_SECONDS:
        raise MissingError(Code.OUT_OF_ORDER, "the pod answered before it was seen Ready")
    return max(end - start, 0)


def _unfinished(timeline: Timeline, life: Life) -> Unfinished | None:
    end = min(life.at("leaving"), timeline.end)
    for phase, (first, last) in PHASES.items():
        if last not in life.marks:
            start = life.marks[first]
            is_unknown = timeline.has_gap("pod", start, end) or (last == "served" and life.unidentified)
            return None if is_unknown or end <= start else {"phase": phase, "seconds": round(end - start, 3)}
    return None


def summarise_pod(timeline: Timeline, life: Life, stage: int | None) -> PodSummary:
    reasons = Reasons()

    def phase(key: str) -> float | None:
        return reasons.figure(key, lambda: _phase(timeline, life, *PHASES[key]))

    return {
        "name": life.name,
        "node": life.node,
        "stage": stage,
        "created_s": timeline.offset(life.marks["created"]),
        "node_wait_s": phase("node_wait_s"),
        "starting_s": phase("starting_s"),
        "turning_ready_s": phase("turning_ready_s"),
        "first_request_s": phase("first_request_s"),
        "unfinished": _unfinished(timeline, life),
        "scheduler_message": life.scheduler_message,
        **reasons.explained(),
    }
