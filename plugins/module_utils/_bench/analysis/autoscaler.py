"""What the HPA said of itself: its readings against its targets, and its conditions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._kube.resources import dig
from ..model.quantity import amount
from ..model.record import Line
from .curve import Curve
from .timeline import Timeline

TOLERANCE = 0.1
_DOWN_WINDOW = 300


def readings(timeline: Timeline) -> Iterator[tuple[float, float]]:
    """Each reading as a multiple of its target. Of several metrics the highest counts, as it does for the HPA."""
    wanted = dig(timeline.record.last("subject"), "hpa", "metrics", default=[])
    for line in timeline.record["hpa"]:
        ratios = []
        for spec, status in zip(wanted, line["metrics"], strict=False):
            source = spec["type"][0].lower() + spec["type"][1:]
            target = spec[source]["target"]
            key = {"Utilization": "averageUtilization", "AverageValue": "averageValue"}.get(target["type"], "value")
            if (current := dig(status, source, "current", key)) is not None:
                ratios.append(amount(current) / amount(target[key]))
        if ratios:
            yield line["at"], max(ratios)


def tolerance(timeline: Timeline, *, up: bool) -> float:
    return amount(_rule(timeline, "tolerance", TOLERANCE, up=up))


def window(timeline: Timeline, *, up: bool) -> float:
    """The stabilization window."""
    known = "hpa" in timeline.record.last("subject")
    return amount(_rule(timeline, "stabilizationWindowSeconds", _DOWN_WINDOW if known and not up else 0, up=up))


def _rule(timeline: Timeline, name: str, default: float, *, up: bool) -> Any:
    direction = "scaleUp" if up else "scaleDown"
    return dig(timeline.record.last("subject"), "hpa", "behavior", direction, name, default=default)


def seconds_in(timeline: Timeline, kind: str, status: str, reason: str | None = None) -> float:
    """For how much of the load a condition was seen to be so."""

    def holds(line: Line) -> bool:
        found = line["conditions"].get(kind, {})
        return found.get("status") == status and reason in (None, found.get("reason"))

    held, start, end = Curve((line["at"], holds(line)) for line in timeline.record["hpa"]), timeline.start, timeline.end
    unseen = [gap for gap in timeline.gaps if gap.source == "hpa" and gap.start < end]
    return held.area(start, end) - sum(held.area(max(gap.start, start), min(gap.end, end)) for gap in unseen)


def excuse(timeline: Timeline, end: float) -> str:
    """What the HPA itself gave as the cause of standing still, just before `end`."""
    conditions: Line = next((line["conditions"] for line in reversed(timeline.record["hpa"]) if line["at"] < end), {})
    for kind, status in (("ScalingActive", "False"), ("AbleToScale", "False"), ("ScalingLimited", "True")):
        if conditions.get(kind, {}).get("status") == status:
            return f" ({conditions[kind]['reason']}: {conditions[kind]['message']})"
    return ""
