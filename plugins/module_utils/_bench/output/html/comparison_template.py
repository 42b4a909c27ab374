"""The template of comparison.html."""

TEMPLATE = """{% extends "frame" %}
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
{% if cell.median is not none %}<b>{{ cells.median(cell, row.unit) }}</b>
{% else %}<span class="none">none</span>{% endif %}
 {{ cells.change(cell, row.unit) }}
{% if cells.verdict(cell) %}<span class="tag {{ tone(row, cell) }}">{{ cells.verdict(cell) }}</span>{% endif %}
{% if only_main and cell.median is not none %}<div class="strip" style="--c:{{ colours[name] }}">
{% for left in places(row, cell) %}<i style="left:{{ left }}%"></i>{% endfor %}</div>{% endif %}
<small>{{ ([cells.interval(cell, row.unit), cells.nulls(cell)] + cell.reasons[:2])|select|join("; ") }}</small>
</td>{% endfor %}</tr>
{% endfor %}{% endfor %}
</table></div>
{% endmacro %}

{% block title %}Autoscaling comparison{% endblock %}
{% block main %}
<header><b>Autoscaling comparison</b>
<span>{{ runs|count("valid run") }} in {{ groups|length|count("group") }}</span></header>
{{ parts.verdict(verdict) }}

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
