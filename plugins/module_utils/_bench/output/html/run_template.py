"""The template of report.html."""

TEMPLATE = """{% extends "frame" %}
{% import "parts" as parts %}
{% macro facts(rows) %}
<table class="facts">
{% for name, value in rows.items() %}<tr><th>{{ name }}</th><td>{{ value|setting }}</td></tr>
{% endfor %}
</table>
{% endmacro %}
{% macro figure_row(figure) %}
<tr><th>{{ figure.title }}</th><td>{{ parts.value(figure, summary) }}</td></tr>
{% endmacro %}
{% macro count_row(title, count) %}
<tr><th>{{ title }}</th><td>{{ count|amount }}</td></tr>
{% endmacro %}
{% macro bars(kind, rows, seconds) %}
<div class="{{ kind }}">
{% for bar in rows %}
<div class="row {{ bar.key }}"><span>{{ bar.title }}</span>
{% if bar.seconds is none %}<span class="none">{{ bar.reason.text }}</span>
{% else %}<div class="lane">{% if bar.start is not none %}<i style="left:{{ (100 * bar.start / seconds)|round(2) }}%;
width:{{ (100 * bar.seconds / seconds)|round(2) }}%"></i>{% endif %}</div><b>{{ bar.seconds|seconds }}</b>
{% endif %}</div>
{% endfor %}
</div>
{% endmacro %}
{% macro rest(all, shown, noun) %}
{% if all|length > shown %}<p class="hint">summary.json has all {{ all|length|count(noun) }}.</p>{% endif %}
{% endmacro %}

{% block title %}Autoscaling report: {{ summary.run_id }}{% endblock %}
{% block main %}
<header>
<span><b>Autoscaling report</b>{% if subject %} · {{ subject.kind }} {{ subject.name }}{% endif %}
{% if cluster.version is defined %} · Kubernetes {{ cluster.version }}{% endif %}</span>
<span>{{ summary.run_id }} · {{ began }}{% if owner %} · {{ owner }}{% endif %}
 <span class="tag {{ 'good' if summary.valid else 'bad' }}">{{ "valid" if summary.valid else "invalid" }}</span></span>
</header>
{{ parts.verdict(verdict) }}

{% if has_load %}
<div class="tiles{{ '' if summary.valid else ' invalid' }}" id="headline">
{% for tile in tiles %}
<div class="tile"><span>{{ tile.title }}</span>
<b{% if tile.value is none %} class="none"{% endif %}>{{ tile.value or "none" }}</b>{{ tile.note }}</div>
{% endfor %}
</div>

{% if findings %}
<section id="findings"><h2>Findings</h2>
<ul>{% for finding in findings %}<li>{{ finding.text }}</li>{% endfor %}</ul>
</section>
{% endif %}

<section id="timeline">
<div class="head"><h2>Timeline</h2><span class="legend">
{% if summary.steps %}
<span><i class="upright" style="--c:{{ colours.step }};--style:dotted"></i>Load changes</span>{% endif %}
{% if summary.outside_objective %}
<span><i class="patch" style="--c:#f8d4d4"></i>Outside the objective</span>{% endif %}
{% if summary.gaps %}<span><i class="patch" style="--c:{{ colours.gap }}"></i>Watch gap</span>{% endif %}
{% if summary.disruptions %}
<span><i class="upright" style="--c:{{ colours.disruption }}"></i>Drain or eviction</span>{% endif %}
</span></div>
{% for chart in charts %}{{ parts.chart(chart) }}{% endfor %}
<p class="hint">Seconds since the load began.
{% if step_s > 1 %}Each point covers {{ step_s }} s: the mean of a rate, and the worst of anything else.{% endif %}
 <span class="screen">Drag to zoom, and double-click to go back.</span></p>
</section>

{% if waterfalls %}
<section id="steps"><h2>Where the time went</h2>
<p class="hint">Bars are phases, end to end; in a rise, those of the first new pod to answer.
Diamonds count from the change of load. Each step has its own scale.</p>
{% for fall in waterfalls %}{% set step = fall.step %}
<div class="step">
<div class="head"><h3>{{ step.load_before }} → {{ step.load_after }}</h3>
<span>stage {{ step.stage }}, at {{ step.at_s|round|amount("s") }}
{% if none not in (step.replicas_before, step.replicas_after) %}
 · replicas {{ step.replicas_before|amount }} → {{ step.replicas_after|amount }}{% endif %}
{% if step.outside_objective_s %} · {{ step.outside_objective_s|amount("s") }} outside the objective{% endif %}
</span></div>
{% if fall.reason %}<p class="none">No phases: {{ fall.reason.text }}.</p>{% endif %}
{{ bars("phases", fall.phases, fall.seconds) }}{{ bars("marks", fall.milestones, fall.seconds) }}
</div>
{% endfor %}
{{ rest(summary.steps, waterfalls|length, "step") }}
</section>
{% endif %}

{% if summary.disruptions %}
<section id="disruptions"><h2>Disruptions</h2><div class="scroll"><table class="roomy">
<thead><tr><th>At</th><th>What</th>{% for figure in disruption_figures %}<th>{{ figure.title }}</th>{% endfor %}
</tr></thead>
{% for each in summary.disruptions %}
<tr><td class="tight">{{ each.at_s|round|amount("s") }}</td>
<td>{{ each.action }} {{ each.node or "" }}{% if each.error %}<small>{{ each.error }}</small>{% endif %}</td>
{% for figure in disruption_figures %}<td>{{ parts.value(figure, each) }}</td>{% endfor %}</tr>
{% endfor %}
</table></div></section>
{% endif %}

{% if pods %}
<section id="pods"><h2>{{ summary.pods|length|count("new pod") }}</h2>
<div class="scroll"><table>
<thead><tr><th>Phase</th><th class="number">Median</th><th class="number">Longest</th>
<th class="number">Pods with a figure</th></tr></thead>
{% for phase in pod_phases %}
<tr><td><i class="patch {{ phase.figure.key }}"></i> {{ phase.figure.title }}</td>
<td class="number">{{ phase.median|seconds }}</td>
<td class="number">{{ phase.longest|seconds }}</td><td class="number">{{ phase.known|amount }}</td></tr>
{% endfor %}
</table></div>
<details{{ " open" if pods|length <= 12 else "" }}><summary>Each pod</summary>
<div class="scroll tall"><table class="roomy">
<thead><tr><th>Pod</th><th>Node</th><th class="number">Stage</th><th class="number">Created at</th>
{% for phase in pod_phases %}<th class="number">{{ phase.figure.title }}</th>{% endfor %}<th></th></tr></thead>
{% for pod in pods %}
<tr><td class="tight">{{ pod.name }}</td><td class="tight">{{ pod.node or "" }}</td>
<td class="number">{{ pod.stage or "" }}</td><td class="number tight">{{ pod.created_s|seconds }}</td>
{% for phase in pod_phases %}<td class="number">{{ parts.value(phase.figure, pod) }}</td>{% endfor %}
<td><div class="stack">{% for phase in pod_phases if phase.figure.value_in(pod) %}<i class="{{ phase.figure.key }}"
 style="width:{{ (100 * phase.figure.value_in(pod) / longest_pod)|round(1) }}%"></i>{% endfor %}</div></td></tr>
{% endfor %}
</table></div>{{ rest(summary.pods, pods|length, "pod") }}</details>
</section>
{% endif %}

<div class="pair">
<section id="requests"><h2>Requests</h2><table class="facts">
{% set requests = summary.requests %}
{% for figure in service_figures %}{{ figure_row(figure) }}
{% if figure.key == "requests_failed" %}
{% for cause, count in (requests.failures.items()|list)[:max_rows] %}{{ count_row("↳ " ~ cause, count) }}{% endfor %}
{% endif %}
{% endfor %}
{{ count_row("Sent late, or not at all", requests.late + requests.unsent) }}
</table>{{ rest(requests.failures, max_rows, "cause") }}</section>
<section id="elasticity"><h2>Cost and elasticity</h2><table class="facts">
{% for figure in cost_figures %}{{ figure_row(figure) }}{% endfor %}
{% for figure in elasticity_figures if figure.value_in(summary) is not none %}{{ figure_row(figure) }}
{% if figure.key == "pod_capacity" %}<tr><th>↳ source</th><td>{{ summary.capacity.source }}</td></tr>{% endif %}
{% endfor %}
{% if "elasticity" in summary.reasons %}
<tr><th>Elasticity</th><td><span class="none">{{ summary.reasons.elasticity }}</span></td></tr>
{% endif %}
</table></section>
</div>

{% if summary.gaps %}
<section id="gaps"><h2>Watch gaps</h2><div class="scroll"><table>
<thead><tr><th>Watch</th><th>From</th><th>To</th><th>Why</th></tr></thead>
{% for gap in summary.gaps[:max_rows] %}
<tr><td>{{ gap.source }}</td><td class="tight">{{ gap.from_s|amount("s") }}</td>
<td class="tight">{{ gap.to_s|amount("s") }}</td><td>{{ gap.reason }}</td></tr>
{% endfor %}
</table></div>{{ rest(summary.gaps, max_rows, "gap") }}</section>
{% endif %}
{% endif %}

<div class="pair">
<section id="workload"><h2>Workload</h2>{{ facts(workload) }}</section>
<section id="cluster"><h2>Cluster</h2>{{ facts(cluster) }}</section>
</div>
<section id="settings"><h2>Settings</h2><div class="pair">
{% for column in settings.items()|slice(2) %}<div>{{ facts(dict(column)) }}</div>{% endfor %}
</div></section>
{% endblock %}
"""
