"""What a drain or an eviction under load cost."""

from __future__ import annotations

from typing import Any

from ..model.record import Line
from .figures import UnknownError, figures
from .objective import Breaches
from .pods import Life
from .steps import next_upset, steps
from .timeline import Timeline

# Failures in this time before a disruption show that later ones need not be its doing.
_BEFORE_SECONDS = 5


def describe(timeline: Timeline, began: Line, lives: list[Life], breaches: Breaches) -> dict[str, Any]:
    record, stage, start = timeline.record, began["stage"], began["at"]
    end = max(next_upset(timeline, stage), start)
    ended = next((line for line in record["disruption_end"] if line["stage"] == stage), None)
    chosen = [life for life in lives if life.name in began["pods"] and life.marks["created"] <= start]
    # Of a StatefulSet's pods with one name, the last. The eviction itself ends with its stage.
    victims = list({life.name: life for life in chosen}.values())
    limit = ended["at"] + 1 if ended else end
    left = [life.marks["leaving"] for life in victims if life.marks.get("leaving", float("inf")) <= limit]

    def failed(since: float, until: float) -> int:
        return sum(sum(line["failed"].values()) for line in record["load"] if since + 1e-3 < line["at"] <= until + 1e-3)

    def duration() -> float:
        if ended is None or ended["error"]:
            raise UnknownError("the eviction did not finish")
        return float(ended["at"] - start)

    def alone() -> None:
        if any(step.up and step.after["number"] == stage for step in steps(timeline)):
            raise UnknownError("the load rose at the same time")

    def evicted() -> float:
        if timeline.blind("pod", start, limit):
            raise UnknownError("the pods were out of sight")
        return len(left)

    def recovered() -> float:
        alone()
        return breaches.recovery(start, end)

    def lost() -> float:
        alone()
        if failed(start - _BEFORE_SECONDS, start):
            raise UnknownError("requests were failing before it began")
        return failed(start, end if end < timeline.end else float("inf"))

    def replaced() -> float:
        """Until as many pods are Ready as before, or as are wanted if that is now fewer."""
        if not victims or evicted() < len(victims):
            raise UnknownError(f"{len(left)} of {len(victims)} pods were evicted")
        before, wanted = timeline.ready.at(start), timeline.wanted
        whole = (
            since
            for since, _, _ in (timeline.ready - wanted).pieces(max(left), timeline.end)
            if timeline.ready.at(since) >= min(before, wanted.at(since))
        )
        back = next(whole, None)
        if timeline.blind("pod", start, back or timeline.end):
            raise UnknownError("the pods were out of sight")
        if back is None or back > end:
            raise UnknownError("the evicted pods were not all replaced before the next change")
        return float(back - start)

    reasons: dict[str, str] = {}
    return {
        "stage": stage,
        "action": began["action"],
        "node": began["node"],
        "at_s": timeline.offset(start),
        **figures(
            reasons,
            pods_evicted=evicted,
            duration_s=duration,
            requests_lost=lost,
            replaced_s=replaced,
            recovered_s=recovered,
        ),
        "error": ended["error"] if ended else "The run ended first.",
        "reasons": reasons,
    }
