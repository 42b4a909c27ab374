"""Charts as data for plotly.js. Titles and legends are the page's own, so no name from a run reaches the library."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...analysis.tracks import Track

BLUE, GREEN, ORANGE, RED, PURPLE, GREY, INK = (
    "#2563eb",
    "#059669",
    "#d97706",
    "#dc2626",
    "#7c3aed",
    "#94a3b8",
    "#334155",
)
TEAL = "#0891b2"
OUTSIDE, GAP = "rgba(220,38,38,0.09)", "rgba(100,116,139,0.22)"
_GRID = "#eceff4"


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
class Chart:
    title: str
    unit: str
    series: Sequence[Series]
    height: int = 170
    log: bool = False
    limit: tuple[str, float] | None = None  # A level line: its name and its value.
    counts: bool = False
    labels: Mapping[float, str] = field(default_factory=dict)  # Above the chart, by time.

    @property
    def legend(self) -> list[Series]:
        return list({each.name: each for each in self.series}.values())


def band(spans: Iterable[Mapping[str, Any]], colour: str) -> dict[str, Any]:
    """One shape for all the spans, of which there may be thousands."""
    path = "".join(f"M{s['from_s']},0L{s['from_s']},1L{s['to_s']},1L{s['to_s']},0Z" for s in spans)
    return {"type": "path", "path": path, "yref": "paper", "fillcolor": colour, "line": {"width": 0}, "layer": "below"}


def rules(moments: Iterable[float], colour: str, dash: str, width: float) -> dict[str, Any]:
    path = "".join(f"M{at},0L{at},1" for at in moments)
    return {"type": "path", "path": path, "yref": "paper", "line": {"color": colour, "dash": dash, "width": width}}


def figure(chart: Chart, seconds: float, marks: Iterable[dict[str, Any]]) -> dict[str, Any]:
    shapes = [mark for mark in marks if mark["path"]]
    if chart.limit:
        level = {"xref": "paper", "x0": 0, "x1": 1, "y0": chart.limit[1], "y1": chart.limit[1]}
        shapes.append({"type": "line", **level, "line": {"color": INK, "dash": "dash", "width": 1}})
    above = {"yref": "paper", "y": 1, "xanchor": "left", "yanchor": "bottom", "showarrow": False}
    return {
        "data": [_trace(each) for each in chart.series],
        "layout": {
            "height": chart.height,
            "margin": {"l": 52, "r": 14, "t": 20 if chart.labels else 6, "b": 24, "autoexpand": False},
            "font": {"family": "system-ui, sans-serif", "size": 11, "color": "#556274"},
            "showlegend": False,
            "hovermode": "x unified",
            "xaxis": {
                **{"range": [0, seconds], "minallowed": 0, "maxallowed": seconds, "ticksuffix": " s"},
                **{"showgrid": False, "zeroline": False, "ticks": "outside", "ticklen": 3, "tickangle": 0},
                **{"tickformat": "~f", "hoverformat": ".1~f", "showline": True, "linecolor": GREY, "tickcolor": GREY},
                **{"spikecolor": GREY, "spikethickness": 1},
            },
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


def _scale(chart: Chart) -> dict[str, Any]:
    values = [value for each in chart.series for value in each.track.values if value]
    values += [chart.limit[1]] if chart.limit else []
    top = max(values, default=1)
    if chart.log:
        low, high = math.log10(min(values, default=1)) - 0.15, math.log10(top) + 0.2
        return {"type": "log", "range": [low, high], "tickformat": ",~r", "dtick": 1 if high - low > 2 else "D2"}
    whole = {"dtick": 1} if chart.counts and top <= 4 else {"nticks": 6}
    return {"range": [-top * 0.03, top * 1.12], "tickformat": ",~f", **whole}


def _trace(series: Series) -> dict[str, Any]:
    track = series.track
    # A line leaves out a value with none on either side, as in a light load, so those get a dot.
    padded = [None, *track.values, None]
    alone = [
        now is not None and before is after is None
        for before, now, after in zip(padded, padded[1:], padded[2:], strict=False)
    ]
    return {
        "name": series.name,
        "x0": track.first_s,
        "dx": track.step_s,
        "y": track.values,
        **(
            {"mode": "lines+markers", "marker": {"size": [4 * each for each in alone], "line": {"width": 0}}}
            if any(alone)
            else {"mode": "lines"}
        ),
        "line": {
            "color": series.colour,
            "dash": series.dash,
            "width": series.width,
            "shape": "hv" if series.stepped else "linear",
        },
        "yhoverformat": ",~r",
        # A fill would run on through a gap.
        **(
            {"fill": "tozeroy", "fillcolor": f"{series.colour}1f"} if series.filled and None not in track.values else {}
        ),
    }
