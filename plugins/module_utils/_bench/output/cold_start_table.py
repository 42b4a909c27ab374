"""The cold starts and the scaling metric of a run, for the console."""

from __future__ import annotations

from ..analysis.cold_starts import ColdStartSummary
from ..analysis.scaling_metric import MetricSummary
from ..model import figures, words
from ..model.reasons import Code
from .columns import aligned

_MAX_ROWS = 10


def cold_start_table(cold_starts: list[ColdStartSummary]) -> list[str]:
    shown = cold_starts[:_MAX_ROWS]
    if not shown:
        return []
    columns = [each for each in figures.of(figures.COLD_START) if any(each.value_in(one) is not None for one in shown)]
    rows = [["Cold start at", *(figure.title for figure in columns)]]
    notes: dict[str, None] = {}
    for cold_start in shown:
        values = (words.amount(figure.value_in(cold_start), figure.unit.symbol) for figure in columns)
        rows.append([f"{cold_start['at_s']:.0f} s", *values])
        for figure in figures.of(figures.COLD_START):
            reason = figure.reason_in(cold_start)
            if reason and reason.code is not Code.NOT_APPLICABLE:
                notes[f"At {cold_start['at_s']:.0f} s: {reason.text}."] = None
    return [*aligned(rows, right=set(range(len(rows[0]))), gap=2), *notes]


def metric_text(metric: MetricSummary) -> str:
    """Such as "backlog: 133 at the peak, back within the limit 12 s later"."""
    if metric["metric_peak"] is None:
        return f"{metric['name']}: {metric['reasons']['metric_peak']}"
    text = f"{metric['name']}: {words.number(metric['metric_peak'])} at the peak"
    if metric["metric_drain_s"] is not None:
        return f"{text}, back within the limit {words.amount(metric['metric_drain_s'], 's')} later"
    if metric["reason_codes"]["metric_drain_s"] == Code.NOT_APPLICABLE:
        return text
    return f"{text}; {metric['reasons']['metric_drain_s']}"
