"""A run's scalings, for the console."""

from __future__ import annotations

from ..analysis.leading import led_by_scalings
from ..analysis.scalings import ScalingSummary
from ..analysis.summary import Summary
from ..analysis.worst import seconds_taken
from ..model import figures
from . import files
from .columns import aligned

_MAX_ROWS = 12


def scaling_table(summary: Summary) -> list[str]:
    """Nothing where the steps tell it all. Of many scalings it has the slowest, those up before those down."""
    scalings = summary["scalings"]
    if not scalings or not (led_by_scalings(summary) or summary["interferences"]):
        return []
    times = figures.of(figures.SCALING)
    rows = [["At", "Replicas", "Cause", *(figure.title for figure in times)]]
    for scaling in slowest_in_order(scalings, _MAX_ROWS):
        values = (figure.value_in(scaling) for figure in times)
        cells = ("-" if value is None else f"{value:.1f} s" for value in values)
        replicas = f"{scaling['replicas_before']} to {scaling['replicas_after']}"
        rows.append([f"{scaling['at_s']:.0f} s", replicas, describe_cause(scaling), *cells])
    lines = aligned(rows, right={0, *range(3, len(rows[0]))}, gap=2)
    if len(scalings) > _MAX_ROWS:
        lines.append(f"These are the slowest. {files.SUMMARY} has all {len(scalings)} scalings.")
    return lines


def slowest_in_order(scalings: list[ScalingSummary], number: int) -> list[ScalingSummary]:
    slowest = sorted(scalings, key=lambda each: (each["direction"] != "up", -(seconds_taken(each) or 0)))
    return sorted(slowest[:number], key=lambda each: each["at_s"])


def describe_cause(scaling: ScalingSummary) -> str:
    if scaling["cause"] == "autoscaler":
        return scaling["metric"] or "autoscaler"
    return scaling["cause"] or "unknown"
