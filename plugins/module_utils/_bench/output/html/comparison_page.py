"""comparison.html."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

from ...compare.comparison import Comparison
from ...compare.content import Cell, Content, Row
from ...compare.groups import Group
from ...compare.ranking import OUTSIDE, Ranking, whole_run
from ...model import words
from ...model.figures import Better
from .. import cells, files
from .. import ranking as ranked
from ..comparison_table import by_section, shown_checks
from .charts import BLUE, GREEN, INK, ORANGE, PINK, PURPLE, RED, TEAL, Chart, Series, plot
from .comparison_template import TEMPLATE
from .comparison_verdict import verdict
from .frame import Tone, render
from .links import relative, runs_of
from .scatter import Point, Scatter, scatter

_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, RED, TEAL, PINK, INK)
_MAX_LINES = 10  # Of each group, in a chart.
_MAX_SECTIONS = 60

# By a run's folder, the link to its report. A baseline may have kept only its record.
Links = Mapping[str, str | None]


@dataclass(frozen=True)
class Dot:
    """One run's value of a figure."""

    percent: float  # Of a scale from 0 that the whole row shares.
    title: str
    link: str | None


def comparison_page(comparison: Comparison, directory: Path) -> str:
    """`directory` is where the page will lie."""
    content, groups = comparison.content, comparison.groups
    colours = dict(zip((group.name for group in groups), cycle(_COLOURS), strict=False))
    links = _links(content, directory)
    # The points of a curve have no main figure.
    sections = [(title, rows) for title, rows in by_section(content["figures"]) if any(row["main"] for row in rows)]
    ranking = content["ranking"]
    ready = _lines(groups, colours, "ready", stepped=True)
    latency = _lines(groups, colours, "p95", stepped=False)
    charts = [
        Chart("Ready replicas", "pods", ready, height=230, counts=True),
        Chart("Latency p95", "milliseconds, logarithmic", latency, height=230, log=True, suffix=" ms"),
    ]
    seconds = max((line.track.step_s * (len(line.track.values) - 1) for line in ready), default=0)
    return render(
        TEMPLATE,
        [plot(chart, seconds or 1, []) for chart in charts] if sections else [],
        comparison=content,
        groups=content["groups"],
        labels={group.name: f"{group.name}: {group.label}" for group in groups},
        runs=sum(len(group.runs) for group in groups),
        verdict=verdict(content),
        checks=sorted(shown_checks(content), key=lambda check: check["outcome"] == "passed"),
        ranking=ranking,
        ranked=ranked,
        scatter=_cost_plot(ranking, groups, colours, links) if ranking else None,
        sections=sections[:_MAX_SECTIONS],
        more=len(sections) > _MAX_SECTIONS,
        colours=colours,
        links=links,
        charts=charts,
        max_lines=_MAX_LINES,
        cells=cells,
        dots=partial(_dots, {group.name: group for group in groups}, links),
        tone=_tone,
    )


def _links(content: Content, directory: Path) -> Links:
    reports = {run["run_dir"]: Path(run["run_dir"], files.REPORT) for run in runs_of(content)}
    return {folder: relative(report, directory) if report.is_file() else None for folder, report in reports.items()}


def _lines(groups: Sequence[Group], colours: Mapping[str, str], track: str, *, stepped: bool) -> list[Series]:
    """A line for each run, in its group's colour."""
    return [
        Series(group.name, run.tracks[track], colours[group.name], width=1.2, stepped=stepped)
        for group in groups
        for run in group.runs[:_MAX_LINES]
    ]


def _dots(groups: Mapping[str, Group], links: Links, row: Row, name: str) -> Iterator[Dot]:
    top = max((abs(value) for each in row["groups"].values() for value in each["values"] if value), default=1)
    for run, value in zip(groups[name].runs, row["groups"][name]["values"], strict=True):
        if value is not None:
            title = f"{run.id}: {words.amount(value, row['unit'])}"
            yield Dot(round(100 * value / top, 1), title, links[str(run.directory)])


def _cost_plot(ranking: Ranking, groups: Sequence[Group], colours: Mapping[str, str], links: Links) -> Scatter:
    def title(name: str, cost: float, outside: float, *, at_least: bool) -> str:
        money = ranked.cost(ranking, cost, at_least=at_least)
        return f"{name}: {money}, and {words.amount(outside, 's')} outside the objective"

    points = []
    for each in ranking["groups"]:
        group = next(group for group in groups if group.name == each["group"])
        colour, outside, is_low = colours[group.name], each["outside_objective_s"], each["lower_bound"]
        text = title(group.label, each["cost"], outside, at_least=is_low)
        points.append(Point(outside, each["cost"], colour, text, label=group.name, is_lower_bound=is_low))
        for run in group.runs:
            cost, outside = run.readings[whole_run(ranking["figure"])], run.readings[OUTSIDE].value or 0
            if cost.value is not None:
                text = title(run.id, cost.value, outside, at_least=cost.lower_bound)
                link = links[str(run.directory)]
                points.append(Point(outside, cost.value, colour, text, link=link, is_lower_bound=cost.lower_bound))
    y_title = ", ".join(filter(None, (ranked.cost_title(ranking), ranking["currency"])))
    return scatter(points, "time outside the objective", y_title, x_unit="s", allowed_x=ranking["allowed_outside_s"])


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
