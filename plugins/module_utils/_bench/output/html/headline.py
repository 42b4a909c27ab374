"""What a report says first: the verdict, and the figures that carry it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...model import words
from ...model.figures import NEVER_LEFT

Summary = Mapping[str, Any]


@dataclass(frozen=True)
class Verdict:
    tone: str  # good, warn or bad
    title: str
    lines: list[str]


@dataclass(frozen=True)
class Tile:
    title: str
    value: str | None
    note: str


def verdict(summary: Summary) -> Verdict:
    if not summary["valid"]:
        caution = ["What follows was observed, but must not be taken as a result."] * bool(summary["duration_s"])
        return Verdict("bad", "This run is invalid", summary["invalid_reasons"] + caution)
    outside, whole = summary["outside_objective_s"], words.unbroken(summary["duration_s"], "s")
    lines = [f"The objective is {words.objective(summary['objective'])}, in each second."]
    if not outside:
        return Verdict("good", f"Within the objective for all {whole}", lines)
    return Verdict("warn", f"Outside the objective for {words.unbroken(outside, 's')} of {whole}", lines)


def tiles(summary: Summary) -> Iterator[Tile]:
    rises = [step for step in summary["steps"] if step["direction"] == "up"]
    yield _slowest("HPA decides", rises, "decision_s")
    yield _slowest("New pod answers", rises, "first_served_s")
    yield _recovery(rises)
    requests, latency, replicas = summary["requests"], summary["latency_ms"], summary["replicas"]
    ended = requests["ok"] + requests["failed"]
    share = f"{words.unbroken(requests['failed'] / ended, 'share')} " if requests["failed"] else ""
    yield Tile("Failed requests", f"{requests['failed']:,}", f"{share}of {ended:,}")
    if latency["p95"] is None:
        yield Tile("Latency p95", None, "no request was answered")
    else:
        others = ", ".join(f"{name}\N{NO-BREAK SPACE}{words.unbroken(latency[name], 'ms')}" for name in ("p50", "p99"))
        yield Tile("Latency p95", words.unbroken(latency["p95"], "ms"), others)
    if replicas["peak"] is None:
        yield Tile("Peak replicas", None, "the scale target was out of sight")
    else:
        ends = [f"{replicas[when]} at the {when}" for when in ("start", "end") if replicas[when] is not None]
        yield Tile("Peak replicas", f"{replicas['peak']:,}", ", ".join(ends))


def _slowest(title: str, rises: list[Summary], mark: str) -> Tile:
    known = [step for step in rises if step[mark] is not None]
    if not known:
        return Tile(title, None, rises[0]["reasons"][mark] if rises else "the load never rose")
    step = max(known, key=lambda step: step[mark])
    note = f"after the rise to {step['load_after']}"
    if len(known) > 1:
        note += f", the slowest of {len(known)}"
    if lacking := sum(step[mark] is None and step["reasons"][mark] != NEVER_LEFT for step in rises):
        note += f"; {words.count(lacking, 'rise')} without a figure"
    return Tile(title, words.unbroken(step[mark], "s"), note)


def _recovery(rises: list[Summary]) -> Tile:
    """A step that never recovered is slower than any that did."""
    title, left = "Recovered", [s for s in rises if s["reasons"].get("recovered_s") != NEVER_LEFT]
    if rises and not left:
        return Tile(title, "no need", "no rise broke the objective")
    if stuck := [step for step in left if step["recovered_s"] is None]:
        return Tile(title, None, f"after the rise to {stuck[0]['load_after']}, {stuck[0]['reasons']['recovered_s']}")
    return _slowest(title, rises, "recovered_s")
