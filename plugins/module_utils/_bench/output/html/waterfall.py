"""Where a step's time went: its phases end to end, and its milestones."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...analysis.reaction import StepSummary
from ...model import figures
from ...model.figures import Figure
from ...model.reasons import Reason


@dataclass(frozen=True)
class Bar:
    key: str
    title: str
    seconds: float | None
    start: float | None  # None if a phase before it is missing.
    reason: Reason | None = None


@dataclass(frozen=True)
class Waterfall:
    step: StepSummary
    phases: list[Bar]
    milestones: list[Bar]
    seconds: float  # Of its whole width.
    reason: Reason | None  # The one cause, if no phase is known.


def waterfall(step: StepSummary) -> Waterfall:
    phases, milestones = _phases(step), _milestones(step)
    reason = None
    if all(bar.seconds is None for bar in phases):
        # All follows from the missing decision, so its reason is given once.
        reason = figures.find(figures.STEP, "decision_s").reason_in(step)
        phases = []
        milestones = [bar for bar in milestones if not _same_cause(bar.reason, reason)]
    ends = [(bar.start or 0) + (bar.seconds or 0) for bar in phases + milestones]
    return Waterfall(step, phases, milestones, max(ends, default=0) or 1, reason)


def _same_cause(first: Reason | None, second: Reason | None) -> bool:
    return first is not None and second is not None and first.code is second.code


def _bar(figure: Figure, step: StepSummary, start: float | None) -> Bar:
    return Bar(figure.key, figure.title, figure.value_in(step), start, figure.reason_in(step))


def _phases(step: StepSummary) -> list[Bar]:
    metrics, deciding, *after_decision = figures.of(figures.PHASE, direction=step["direction"])
    decision = step["decision_s"]
    if decision is not None and deciding.value_in(step) is None:  # The sum of the two is known, but not its parts.
        bars = [Bar(deciding.key, "Metrics and deciding", decision, 0)]
    else:
        bars = _end_to_end([metrics, deciding], step, 0)
    return bars + _end_to_end(after_decision, step, decision)


def _end_to_end(phases: list[Figure], step: StepSummary, start: float | None) -> list[Bar]:
    bars = []
    for phase in phases:
        bar = _bar(phase, step, start)
        bars.append(bar)
        start = None if start is None or bar.seconds is None else start + bar.seconds
    return bars


def _milestones(step: StepSummary) -> list[Bar]:
    shown = [figure for figure in figures.of(figures.STEP, direction=step["direction"]) if figure.milestone]
    recovered = figures.find(figures.STEP, "recovered_s")
    if step["outside_objective_s"] and recovered not in shown:  # A breach may last into a step down.
        shown.append(recovered)
    bars = [_bar(figure, step, 0) for figure in shown]
    return [_late_recovery(bar, step) if bar.key == recovered.key else bar for bar in bars]


def _late_recovery(bar: Bar, step: StepSummary) -> Bar:
    """A recovery after the step's end is drawn too, with the reason why it is not the step's figure."""
    return bar if step["late_recovery_s"] is None else replace(bar, seconds=step["late_recovery_s"])
