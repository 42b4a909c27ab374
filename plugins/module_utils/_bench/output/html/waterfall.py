"""Where a step's time went: its phases end to end, and the marks that follow them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...model.figures import PHASES

_MARKS = {
    "up": {
        "decision_s": "HPA decides",
        "first_ready_s": "First new pod Ready",
        "first_served_s": "A new pod answers",
        "last_ready_s": "Last new pod Ready",
        "recovered_s": "Back within objective",
    },
    "down": {"decision_s": "HPA decides", "scaled_down_s": "Scaled down"},
}


@dataclass(frozen=True)
class Bar:
    name: str
    title: str
    seconds: float | None
    start: float | None  # None if the phases before it have no length.
    reason: str | None


@dataclass(frozen=True)
class Waterfall:
    step: Mapping[str, Any]
    phases: list[Bar]
    marks: list[Bar]
    seconds: float
    reason: str | None  # The one cause, if no phase is known.


def waterfall(step: Mapping[str, Any]) -> Waterfall:
    reasons, phases, titles = step["reasons"], [], dict(_MARKS[step["direction"]])
    start: float | None = 0
    for name, seconds in step["phases"].items():
        phases.append(Bar(name, PHASES[name], seconds, start, reasons.get(name)))
        start = None if start is None or seconds is None else start + seconds
        if name == "deciding_s":
            start = step["decision_s"]
            if seconds is None and start is not None:  # The sum of the two is known, but not its parts.
                phases = [Bar(name, "Metrics and deciding", start, 0, None)]
    if step["outside_objective_s"]:
        titles |= {"recovered_s": _MARKS["up"]["recovered_s"]}
    marks = [Bar(name, title, step[name], 0, reasons.get(name)) for name, title in titles.items()]
    reason = None
    if all(bar.seconds is None for bar in phases):
        reason, phases = reasons["decision_s"], []
        marks = [mark for mark in marks if mark.reason != reason]
    ends = [(bar.start or 0) + (bar.seconds or 0) for bar in phases + marks]
    return Waterfall(step, phases, marks, max(ends, default=0) or 1, reason)
