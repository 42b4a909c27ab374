"""The life of each pod, from its creation to its first answer and its end."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..model.record import Line
from .figures import UnknownError, figures
from .timeline import ORDER_SECONDS, Timeline

# Each phase, by the marks that it runs between.
PHASES = {
    "node_wait_s": ("created", "scheduled"),
    "starting_s": ("scheduled", "started"),
    "turning_ready_s": ("started", "ready"),
    "first_request_s": ("ready", "served"),
}
_REPORTED_WITHIN_SECONDS = 3
_NEVER = {
    "scheduled": "the pod never got a node",
    "started": "the pod never started",
    "ready": "the pod never became Ready",
    "served": "the pod answered no request",
}


@dataclass
class Life:
    name: str
    node: str | None = None
    marks: dict[str, float] = field(default_factory=dict)  # Those of PHASES, `leaving` and `gone`.
    trouble: str | None = None
    doubt: str | None = None  # Why its first answer cannot be told.

    def mark(self, name: str) -> float:
        if name in self.marks:
            return self.marks[name]
        lacking = next(each for each in _NEVER if each not in self.marks)
        if lacking == "served":
            raise UnknownError(self.doubt or _NEVER[lacking])
        raise UnknownError(_NEVER[lacking] + (f" ({self.trouble})" if self.trouble else ""))


def lives(timeline: Timeline) -> list[Life]:
    """In order of creation."""
    found: dict[str, Life] = {}
    for line in timeline.record["pod"]:
        life = found.setdefault(line["uid"], Life(line["name"]))
        life.node, life.trouble = line.get("node") or life.node, line.get("trouble") or life.trouble
        started = line.get("started") or line["ready"]
        reached = {
            "created": True,
            "scheduled": life.node or started,
            "started": started,
            "ready": line["ready"],
            "leaving": line["terminating"] or line.get("gone"),
            "gone": line.get("gone"),
        }
        if started and "started" not in life.marks:
            life.marks["started"] = max(_start(line), life.marks.get("scheduled") or float(line["at"]))
        life.marks = {name: line["at"] for name, is_so in reached.items() if is_so} | life.marks
    answers = {name: at for line in timeline.record["load"] for name, at in line["first_answers"].items()}
    named = any(life.name in answers for life in found.values())
    for life in found.values():
        if not named:
            life.doubt = "the answers do not name their pod"
        elif answers.get(life.name, float("inf")) < life.marks["created"]:  # A StatefulSet reuses names.
            life.doubt = "an added pod has the name of an earlier one"
        elif life.name in answers:
            life.marks["served"] = answers[life.name]
    return list(found.values())


def _start(line: Line) -> float:
    """A kubelet tells of a start a second or so late. Its own stamp is in whole seconds, and by its own clock."""
    seen: float = line["at"]
    stamp: float | None = line.get("started_at")
    return min(stamp + 0.5, seen) if stamp and 0 <= seen - stamp <= _REPORTED_WITHIN_SECONDS else seen


def phase(timeline: Timeline, life: Life, name: str) -> float:
    first, last = PHASES[name]
    start, end = life.mark(first), life.mark(last)
    if timeline.blind("pod", start, start if last == "served" else end):
        raise UnknownError("the pods were out of sight")
    if end < start - ORDER_SECONDS:
        raise UnknownError("the pod answered before it was seen Ready")
    return max(end - start, 0)


def describe(timeline: Timeline, life: Life, stage: int | None) -> dict[str, Any]:
    reasons: dict[str, str] = {}
    return {
        "name": life.name,
        "node": life.node,
        "stage": stage,
        "created_s": timeline.offset(life.marks["created"]),
        **figures(reasons, **{name: partial(phase, timeline, life, name) for name in PHASES}),
        "reasons": reasons,
    }
