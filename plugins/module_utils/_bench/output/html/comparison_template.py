"""The template of comparison.html."""

TEMPLATE = """{% extends "frame" %}
{% import "parts" as parts %}
{% macro patch(name) %}<i class="patch" style="--c:{{ colours[name] }}"></i>{% endmacro %}
{% macro by_group(first) %}
<table class="wide stacks{{ ' many' if groups|length > 5 else ' several' if groups|length > 3 else '' }}">
<thead><tr><th>{{ first }}</th>{% for group in groups %}
<th class="name">{{ patch(group.name) }}{{ labels[group.name] }}
<small>{{ group.runs|length|count("run") }}{{ ", baseline" if group.baseline else "" }}
{%- if group.compared_with %}, against {{ group.compared_with }}{% endif %}</small></th>{% endfor %}</tr></thead>
{{ caller() }}
</table>
{% endmacro %}
{% macro run_link(run) %}
{% if links[run.run_dir] %}<a href="{{ links[run.run_dir] }}">{{ run.run_id }}</a>{% else %}{{ run.run_id }}{% endif %}
{% endmacro %}
{% macro figures_of(sections, only_main) %}
{% call by_group("") %}
{% for section, rows in sections %}
<tr class="part"><th colspan="{{ groups|length + 1 }}">{{ section }}</th></tr>
{% for row in rows if row.main or not only_main %}
<tr><th>{{ row.title }}<small class="name">{{ row.figure }}</small></th>
{% for name, cell in row.groups.items() %}<td data-label="{{ labels[name] }}">
{% if cell.median is not none %}<b class="tight">{{ cells.median(cell, row.unit) }}</b>
{% else %}<span class="none">none</span>{% endif %}
 <span class="tight">{{ cells.change(cell, row.unit) }}</span>
{% if cells.verdict(cell) %}<span class="tag {{ tone(row, cell) }}">{{ cells.verdict(cell) }}</span>{% endif %}
{% if only_main and cell.median is not none %}<div class="strip" style="--c:{{ colours[name] }}">
{% for dot in dots(row, name) %}<a style="left:{{ dot.percent }}%" title="{{ dot.title }}" aria-label="{{ dot.title }}"
{% if dot.link %} href="{{ dot.link }}" tabindex="-1"{% endif %}></a>{% endfor %}</div>{% endif %}
<small>{{ [cells.interval(cell, row.unit), cells.reasons(cell)]|select|join("; ") }}</small>
</td>{% endfor %}</tr>
{% endfor %}{% endfor %}
{% endcall %}
{% endmacro %}

{% block title %}Autoscaling comparison{% endblock %}
{% block main %}
<header><b>Autoscaling comparison</b>
<span>{{ runs|count("valid run") }} in {{ groups|length|count("group") }}</span></header>
{{ parts.verdict(verdict) }}

{% if checks %}
<section id="checks"><h2>Thresholds</h2><table class="stacks">
{% for check in checks %}
<tr><td class="tight"><span class="tag {{ check.outcome }}">{{ check.outcome }}</span> {{ check.group }}</td>
<td class="name">{{ check.message }}</td></tr>
{% endfor %}
</table></section>
{% endif %}

{% if ranking %}
<section id="ranking"><h2>Cost against the objective</h2><div class="pair">
<div><table class="stacks">
<thead><tr><th>Variant</th><th class="number">{{ ranked.cost_title(ranking) }}</th>
<th class="number">Outside the objective</th></tr></thead>
{% for each in ranking.groups %}
<tr><td class="name">{{ loop.index }}. {{ patch(each.group) }}{{ labels[each.group] }}
{% if each.group == ranking.cheapest %}<span class="tag good">cheapest</span>{% endif %}</td>
<td class="number" data-label="{{ ranked.cost_title(ranking) }}">
<b>{{ ranked.cost(ranking, each.cost, at_least=each.lower_bound) }}</b></td>
<td class="number tight" data-label="Outside the objective">{{ each.outside_objective_s|amount("s") }}
<span class="tag {{ 'good' if each.meets_objective else 'warn' }}">{{ "meets" if each.meets_objective else "misses" }}
{#- #}</span></td></tr>
{% endfor %}
</table>
<p class="hint">{{ ranked.rule(ranking) }} {{ ranking.assumptions|join(" ") }}</p></div>
<div>{{ parts.scatter(scatter) }}
<p class="hint">A square is a variant's median, and a dot is a run. A hollow one's cost is a lower bound.</p></div>
</div></section>
{% endif %}

{% if sections %}
<section id="figures-main"><h2>Side by side</h2>
<p class="hint">The median of each group. Below it, a dot for each run and the confidence interval of the median.
<span class="screen">A dot opens its run's report.</span></p>
{{ figures_of(sections, true) }}
<details id="figures-all"><summary>All figures</summary>{{ figures_of(sections, false) }}
{% if more %}<p class="hint">comparison.json has the later stages too.</p>{% endif %}</details>
</section>

<section id="timeline"><h2>Each run over time</h2>
<p class="hint">Seconds since the load began. A line is a run, up to {{ max_lines }} of each group.</p>
{{ parts.charts(charts) }}
</section>
{% endif %}

{% if groups|length > 1 %}
<section id="settings"><h2>Settings that differ</h2>
{% if comparison.settings %}{% call by_group("Setting") %}
{% for name, values in comparison.settings.items() %}
<tr><th class="name">{{ name }}</th>
{% for group, value in values.items() %}<td data-label="{{ group }}">{{ value|setting }}</td>{% endfor %}</tr>
{% endfor %}
{% endcall %}{% else %}<p>None.</p>{% endif %}
</section>
{% endif %}

<section id="runs"><h2>Runs</h2><table class="facts stacks">
{% for group in groups %}
<tr><th class="name">{{ patch(group.name) }}{{ labels[group.name] }}{{ " (baseline)" if group.baseline else "" }}</th>
<td>{% for run in group.runs %}{{ run_link(run) }}{{ "" if loop.last else ", " }}{% else %}no valid run{% endfor %}
</td></tr>
{% endfor %}
{% for run in comparison.left_out %}
<tr><th class="name"><span class="tag bad">left out</span> {{ run_link(run) }}</th>
<td>{{ run.reasons|join(" ") }}</td></tr>
{% endfor %}
</table></section>
{% endblock %}
"""
