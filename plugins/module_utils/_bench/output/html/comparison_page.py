"""comparison.html."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, groupby
from typing import Any

from ...compare.runs import Group
from ...model import words
from .. import comparison_table as table
from .charts import BLUE, GREEN, INK, ORANGE, PURPLE, RED, TEAL, Chart, Series, figure
from .frame import render

_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, RED, TEAL, "#db2777", INK)
_MAX_LINES, _MAX_SECTIONS, _MAX_NAMED = 10, 60, 5

_TEMPLATE = """{% extends "frame" %}
{% import "parts" as parts %}
{% macro heads(first) %}
<thead><tr><th>{{ first }}</th>{% for group in groups %}
<th><i class="patch" style="--c:{{ colours[group.name] }}"></i>{{ group.name }}: {{ group.label }}
<small>{{ group.runs|length|count("run") }}{{ ", baseline" if group.baseline else "" }}
{%- if group.compared_with %}, against {{ group.compared_with }}{% endif %}</small></th>{% endfor %}</tr></thead>
{% endmacro %}
{% macro figures_of(sections, only_main) %}
<div class="scroll"><table class="wide">{{ heads("") }}
{% for section, rows in sections %}
<tr class="part"><th colspan="{{ groups|length + 1 }}">{{ section }}</th></tr>
{% for row in rows if row.main or not only_main %}
<tr><th>{{ row.title }}<small>{{ row.figure }}</small></th>
{% for name, cell in row.groups.items() %}<td>
{% if cell.median is not none %}<b>{{ table.median(cell, row.unit) }}</b>
{% else %}<span class="none">none</span>{% endif %}
 {{ table.change(cell, row.unit) }}
{% if table.verdict(cell) %}<span class="tag {{ cell.difference.verdict }}">{{ table.verdict(cell) }}</span>{% endif %}
{% if only_main and cell.median is not none %}<div class="strip" style="--c:{{ colours[name] }}">
{% for left in places(row, cell) %}<i style="left:{{ left }}%"></i>{% endfor %}</div>{% endif %}
<small>{{ ([table.interval(cell, row.unit), table.nulls(cell)] + cell.reasons[:2])|select|join("; ") }}</small>
</td>{% endfor %}</tr>
{% endfor %}{% endfor %}
</table></div>
{% endmacro %}

{% block title %}Autoscaling comparison{% endblock %}
{% block main %}
<header><b>Autoscaling comparison</b>
<span>{{ runs|count("valid run") }} in {{ groups|length|count("group") }}</span></header>
{{ parts.verdict(*verdict) }}

{% if checks %}
<section id="checks"><h2>Thresholds</h2><div class="scroll"><table>
{% for check in checks %}
<tr><td class="tight"><span class="tag {{ check.outcome }}">{{ check.outcome }}</span></td>
<td class="tight">{{ check.group }}</td>
<td>{{ check.message }}</td></tr>
{% endfor %}
</table></div></section>
{% endif %}

{% if sections %}
<section id="figures-main"><h2>Side by side</h2>
<p class="hint">The median of each group. Below it, a dot for each run and the confidence interval of the median.</p>
{{ figures_of(sections, true) }}
<details id="figures-all"><summary>All figures</summary>{{ figures_of(sections, false) }}
{% if more %}<p class="hint">comparison.json has the later stages too.</p>{% endif %}</details>
</section>

<section id="timeline"><h2>Each run over time</h2>
{% for chart in charts %}{{ parts.chart(chart) }}{% endfor %}
<p class="hint">Seconds since the load began. A line is a run, up to {{ max_lines }} of each group.</p>
</section>
{% endif %}

{% if groups|length > 1 %}
<section id="settings"><h2>Settings that differ</h2>
{% if comparison.settings %}<div class="scroll"><table class="wide">{{ heads("Setting") }}
{% for name, values in comparison.settings.items() %}
<tr><th>{{ name }}</th>{% for value in values.values() %}<td>{{ value|setting }}</td>{% endfor %}</tr>
{% endfor %}
</table></div>{% else %}<p>None.</p>{% endif %}
</section>
{% endif %}

<section id="runs"><h2>Runs</h2><table class="facts">
{% for group in groups %}
<tr><th>{{ group.name }}: {{ group.label }}{{ " (baseline)" if group.baseline else "" }}</th>
<td>{{ group.runs|map(attribute="run_id")|join(", ") or "no valid run" }}</td></tr>
{% endfor %}
{% for run in comparison.left_out %}
<tr><th><span class="tag bad">left out</span> {{ run.run_id }}</th><td>{{ run.reasons|join(" ") }}</td></tr>
{% endfor %}
</table></section>
{% endblock %}
"""


def comparison_page(comparison: Mapping[str, Any], groups: Sequence[Group]) -> str:
    colours = dict(zip((group.name for group in groups), cycle(_COLOURS), strict=False))
    sections = [(name, list(rows)) for name, rows in groupby(comparison["figures"], lambda row: row["section"])]

    def lines(track: str, *, stepped: bool) -> list[Series]:
        runs = ((group, run) for group in groups for run in group.runs[:_MAX_LINES])
        return [Series(g.name, run.tracks[track], colours[g.name], width=1.2, stepped=stepped) for g, run in runs]

    charts = [
        Chart("Ready replicas", "pods", lines("ready", stepped=True), 230, counts=True),
        Chart("Latency p95", "milliseconds, logarithmic", lines("p95", stepped=False), 230, log=True),
    ]
    seconds = max((each.track.step_s * (len(each.track.values) - 1) for each in charts[0].series), default=0)
    return render(
        _TEMPLATE,
        [figure(chart, seconds or 1, []) for chart in charts] if sections else [],
        comparison=comparison,
        groups=comparison["groups"],
        runs=sum(len(group.runs) for group in groups),
        verdict=_verdict(comparison),
        checks=sorted(table.shown_checks(comparison), key=lambda check: check["outcome"] == "passed"),
        sections=sections[:_MAX_SECTIONS],
        more=len(sections) > _MAX_SECTIONS,
        colours=colours,
        charts=charts,
        max_lines=_MAX_LINES,
        table=table,
        places=_places,
    )


def _places(row: Mapping[str, Any], cell: Mapping[str, Any]) -> list[float]:
    """Where a cell's runs lie, in percent of a scale from 0 that the whole row shares."""
    top = max((value for each in row["groups"].values() for value in each["values"] if value), default=1)
    return [round(100 * value / top, 1) for value in cell["values"] if value is not None]


def _differences(comparison: Mapping[str, Any]) -> Iterator[str]:
    """For each group, the main figures that differ beyond the noise."""
    for group in comparison["groups"]:
        cells = ((row, row["groups"][group["name"]]) for row in comparison["figures"] if row["main"])
        real = [
            f"{_title(row)} {table.change(cell, row['unit'])}"
            for row, cell in cells
            if table.verdict(cell) in ("lower", "higher")
        ]
        if real:
            more = f"; and {len(real) - _MAX_NAMED} more" if len(real) > _MAX_NAMED else ""
            against = f"{group['name']} ({group['label']}) against {group['compared_with']}"
            yield f"{against}: {'; '.join(real[:_MAX_NAMED])}{more}."


def _one_sided(comparison: Mapping[str, Any]) -> Iterator[str]:
    """No test can weigh "never" against a number, and yet that may be the largest difference of all."""
    for group in (group for group in comparison["groups"] if group["compared_with"]):
        pair = group["name"], group["compared_with"]
        for row in (row for row in comparison["figures"] if row["main"]):
            lacking = [name for name in pair if row["groups"][name]["median"] is None]
            if len(lacking) == 1 and (reasons := row["groups"][lacking[0]]["reasons"]):
                yield f"{lacking[0]} has no figure for {_title(row)}: {reasons[0]}."


def _title(row: Mapping[str, Any]) -> str:
    return f"\u201c{row['title']}\u201d" + (f" in stage {row['stage']}" if row["stage"] else "")


def _verdict(comparison: Mapping[str, Any]) -> tuple[str, str, list[str]]:
    real, one_sided = list(_differences(comparison)), list(dict.fromkeys(_one_sided(comparison)))
    lines = real + one_sided[:_MAX_NAMED] + comparison["notes"]
    if left_out := len(comparison["left_out"]):
        lines.append(f"Left out as invalid: {words.count(left_out, 'run')}.")
    outcomes = [check["outcome"] for check in table.shown_checks(comparison)]
    if not comparison["passed"]:
        title = f"{outcomes.count('failed')} of {words.count(len(outcomes), 'check')} failed"
        return "bad", title if outcomes else "No run can be read", lines
    if skipped := outcomes.count("skipped"):
        return "warn", f"No threshold is missed, but {skipped} of {len(outcomes)} could not be checked", lines
    if outcomes:
        return "good", "Every threshold is met", lines
    if real:
        return "", "The groups differ beyond the noise", lines
    if one_sided:
        return "warn", "Some figures exist on one side only", lines
    cells = (cell for row in comparison["figures"] if row["main"] for cell in row["groups"].values())
    verdicts = {cell["difference"]["verdict"] for cell in cells if cell["difference"]}
    if "too_few_runs" in verdicts:
        return "warn", "Too few runs to tell a difference from noise", lines
    if verdicts:
        return "", "No main figure differs beyond the noise", lines
    if len(groups := comparison["groups"]) > 1:
        return "warn", "No group has a counterpart in the baseline", lines
    return "", f"{words.count(len(groups[0]['runs']), 'run')} with the same settings", lines
