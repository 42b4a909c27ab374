"""comparison.html."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle

from ...compare.comparison import Comparison
from ...compare.content import Cell, Row
from ...compare.groups import Group
from ...model.figures import Better
from .. import cells
from ..comparison_table import by_section, shown_checks
from .charts import BLUE, GREEN, INK, ORANGE, PINK, PURPLE, RED, TEAL, Chart, Series, plot
from .comparison_template import TEMPLATE
from .comparison_verdict import verdict
from .frame import Tone, render

_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, RED, TEAL, PINK, INK)
_MAX_LINES = 10  # Of each group, in a chart.
_MAX_SECTIONS = 60


def comparison_page(comparison: Comparison) -> str:
    content, groups = comparison.content, comparison.groups
    colours = dict(zip((group.name for group in groups), cycle(_COLOURS), strict=False))
    sections = by_section(content["figures"])
    ready = _lines(groups, colours, "ready", stepped=True)
    latency = _lines(groups, colours, "p95", stepped=False)
    charts = [
        Chart("Ready replicas", "pods", ready, height=230, counts=True),
        Chart("Latency p95", "milliseconds, logarithmic", latency, height=230, log=True),
    ]
    seconds = max((line.track.step_s * (len(line.track.values) - 1) for line in ready), default=0)
    return render(
        TEMPLATE,
        [plot(chart, seconds or 1, []) for chart in charts] if sections else [],
        comparison=content,
        groups=content["groups"],
        runs=sum(len(group.runs) for group in groups),
        verdict=verdict(content),
        checks=sorted(shown_checks(content), key=lambda check: check["outcome"] == "passed"),
        sections=sections[:_MAX_SECTIONS],
        more=len(sections) > _MAX_SECTIONS,
        colours=colours,
        charts=charts,
        max_lines=_MAX_LINES,
        cells=cells,
        places=_places,
        tone=_tone,
    )


def _lines(groups: Sequence[Group], colours: Mapping[str, str], track: str, *, stepped: bool) -> list[Series]:
    """A line for each run, in its group's colour."""
    return [
        Series(group.name, run.tracks[track], colours[group.name], width=1.2, stepped=stepped)
        for group in groups
        for run in group.runs[:_MAX_LINES]
    ]


def _places(row: Row, cell: Cell) -> list[float]:
    """Where a cell's runs lie, in percent of a scale from 0 that the whole row shares."""
    top = max((value for each in row["groups"].values() for value in each["values"] if value), default=1)
    return [round(100 * value / top, 1) for value in cell["values"] if value is not None]


def _tone(row: Row, cell: Cell) -> Tone:
    """Whether a difference beyond the noise is for the better."""
    median, difference = cell["median"], cell["difference"]
    if not cells.differs(cell) or median is None or difference is None or difference["change"] is None:
        return ""
    badness = Better(row["better"]).badness
    before, after = badness(median - difference["change"]), badness(median)
    if after == before:
        return ""
    return "good" if after < before else "bad"
