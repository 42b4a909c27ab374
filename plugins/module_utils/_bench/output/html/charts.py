"""Charts as data for plotly.js. Titles and legends are the page's own, so no name from a run reaches the library."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ...analysis.overall import Interval
from ...analysis.tracks import Track

Shape = dict[str, Any]

# Each stands out both on the light theme and on the dark one.
BLUE = "#3b7bf0"
GREEN = "#0ea371"
ORANGE = "#d97706"
RED = "#e5484d"
PURPLE = "#9163f2"
TEAL = "#0891b2"
PINK = "#e0499a"
GREY = "#94a3b8"
INK = "#6f7e94"
OUTSIDE = "rgba(229,72,77,0.14)"
GAP = "rgba(100,116,139,0.22)"
_GRID = "rgba(148,163,184,0.2)"
_CLEAR = "rgba(0,0,0,0)"


@dataclass(frozen=True)
class Series:
    name: str
    track: Track
    colour: str
    dash: str = "solid"
    width: float = 2
    stepped: bool = False
    filled: bool = False


@dataclass(frozen=True)
class Marks:
    """Single moments, each at a value."""

    name: str
    points: Sequence[tuple[float, float]]
    colour: str
    symbol: Literal["circle", "diamond"] = "circle"


@dataclass(frozen=True)
class Chart:
    title: str
    unit: str
    series: Sequence[Series]
    height: int = 170
    log: bool = False
    limit: tuple[str, float] | None = None  # A level line: its name and its value.
    counts: bool = False
    labels: Mapping[float, str] = field(default_factory=dict)  # Above the chart, by time.
    marks: Sequence[Marks] = ()
    suffix: str = ""  # After each value in the readout.
    note: str = ""  # Below the chart.

    @property
    def legend(self) -> list[Series]:
        return list({each.name: each for each in self.series}.values())


def bands(spans: Iterable[Interval], colour: str) -> Shape:
    """A band of full height for each span. They are one shape, since there may be thousands."""
    path = "".join("M{from_s},0L{from_s},1L{to_s},1L{to_s},0Z".format_map(span) for span in spans)
    return {"type": "path", "path": path, "yref": "paper", "fillcolor": colour, "line": {"width": 0}, "layer": "below"}


def upright_lines(moments: Iterable[float], colour: str, dash: str, width: float) -> Shape:
    path = "".join(f"M{at},0L{at},1" for at in moments)
    return {"type": "path", "path": path, "yref": "paper", "line": {"color": colour, "dash": dash, "width": width}}


def plot(chart: Chart, seconds: float, shared_shapes: Iterable[Shape]) -> dict[str, Any]:
    """The data and the layout that plotly.js draws, and the words of the readout."""
    shapes = [shape for shape in shared_shapes if shape["path"]]
    if chart.limit:
        level = {"xref": "paper", "x0": 0, "x1": 1, "y0": chart.limit[1], "y1": chart.limit[1]}
        shapes.append({"type": "line", **level, "line": {"color": INK, "dash": "dash", "width": 1}})
    above = {"yref": "paper", "y": 1, "xanchor": "left", "yanchor": "bottom", "showarrow": False}
    return {
        "title": chart.title,
        "suffix": chart.suffix,
        "data": [*map(_trace, chart.series), *(_marks(each) for each in chart.marks if each.points)],
        "layout": {
            "height": chart.height,
            "margin": {"l": 52, "r": 18, "t": 20 if chart.labels else 6, "b": 24, "autoexpand": False},
            "font": {"family": "system-ui, sans-serif", "size": 11},
            "paper_bgcolor": _CLEAR,
            "plot_bgcolor": _CLEAR,
            "showlegend": False,
            "hovermode": False,
            "xaxis": _time_axis(seconds),
            "yaxis": {
                "fixedrange": True,
                "ticklabelstandoff": 4,
                "gridcolor": _GRID,
                "zeroline": False,
                **_scale(chart),
            },
            "shapes": shapes,
            "annotations": [{"x": at, "text": text, **above} for at, text in chart.labels.items()],
        },
    }


def _time_axis(seconds: float) -> dict[str, Any]:
    return {
        "range": [0, seconds],
        "minallowed": 0,
        "maxallowed": seconds,
        "showgrid": False,
        "zeroline": False,
        "showline": True,
        "linecolor": GREY,
        "ticks": "outside",
        "ticklen": 3,
        "tickangle": 0,
        "tickcolor": GREY,
        "tickformat": "~f",
        "ticksuffix": " s",
    }


def _scale(chart: Chart) -> dict[str, Any]:
    values = [value for each in chart.series for value in each.track.values if value]
    if chart.limit:
        values.append(chart.limit[1])
    top = max(values, default=1)
    if chart.log:
        low = math.log10(min(values, default=1)) - 0.15
        high = math.log10(top) + 0.2
        return {"type": "log", "range": [low, high], "tickformat": ",~r", "dtick": 1 if high - low > 2 else "D2"}
    ticks = {"dtick": 1} if chart.counts and top <= 4 else {"nticks": 6}
    return {"range": [-top * 0.03, top * 1.12], "tickformat": ",~f", **ticks}


def _trace(series: Series) -> dict[str, Any]:
    track = series.track
    trace: dict[str, Any] = {
        "name": series.name,
        "x0": track.first_s,
        "dx": track.step_s,
        "y": track.values,
        "mode": "lines",
        "line": {
            "color": series.colour,
            "dash": series.dash,
            "width": series.width,
            "shape": "hv" if series.stepped else "linear",
        },
    }
    dots = _dot_sizes(track)
    if any(dots):
        trace |= {"mode": "lines+markers", "marker": {"size": dots, "line": {"width": 0}}}
    if series.filled and None not in track.values:  # A fill would run on through a gap.
        trace |= {"fill": "tozeroy", "fillcolor": f"{series.colour}1f"}
    return trace


def _marks(marks: Marks) -> dict[str, Any]:
    moments, values = zip(*marks.points, strict=True)
    marker = {"color": marks.colour, "symbol": marks.symbol, "size": 7}
    return {"x": moments, "y": values, "mode": "markers", "marker": marker}


def _dot_sizes(track: Track) -> list[int]:
    """A dot for each value that has no neighbour, as under a light load. A line would leave it out."""
    padded = [None, *track.values, None]
    triples = zip(padded, padded[1:], padded[2:], strict=False)
    return [4 if value is not None and before is None and after is None else 0 for before, value, after in triples]
