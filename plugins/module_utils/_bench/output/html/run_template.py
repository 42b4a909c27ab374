"""The template of report.html."""

TEMPLATE = """{% extends "frame" %}
{% import "parts" as parts %}
{% macro facts(rows) %}
<table class="facts">
{% for name, value in rows.items() %}<tr><th class="name">{{ name }}</th><td>{{ value|setting }}</td></tr>
{% endfor %}
</table>
{% endmacro %}
{% macro figure_row(figure) %}
<tr><th>{{ figure.title }}</th><td>{{ parts.value(figure, summary) }}</td></tr>
{% endmacro %}
{% macro count_row(title, count) %}
<tr><th class="name">{{ title }}</th><td>{{ count|amount }}</td></tr>
{% endmacro %}
{% macro bars(kind, rows, seconds) %}
<div class="{{ kind }}">
{% for bar in rows %}
<div class="row {{ bar.key }}"><span>{{ bar.title }}</span>
{% if bar.seconds is none %}<span class="none">{{ bar.reason.text }}</span>
{% else %}<div class="lane">{% if bar.start is not none %}<i style="left:{{ (100 * bar.start / seconds)|round(2) }}%;
width:{{ (100 * bar.seconds / seconds)|round(2) }}%"></i>{% endif %}</div><b>{{ bar.seconds|seconds }}</b>
{% if bar.reason %}<span class="none">{{ bar.reason.text }}</span>{% endif %}
{% endif %}</div>
{% endfor %}
</div>
{% endmacro %}
{% macro rest(all, shown, noun) %}
{% if all|length > shown %}<p class="hint">summary.json has all {{ all|length|count(noun) }}.</p>{% endif %}
{% endmacro %}

{% block title %}Autoscaling report: {{ summary.run_id }}{% endblock %}
{% block nav %}{{ nav|safe }}{% endblock %}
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
{% for tile in tiles %}{{ parts.tile(tile) }}{% endfor %}
</div>

{% if findings %}
<section id="findings"><h2>Findings</h2>
<ul>{% for finding in findings %}<li>{{ finding.text }}
{%- if "advice" in finding %}<br><strong>What to change:</strong> {{ finding.advice }}{% endif %}</li>{% endfor %}</ul>
</section>
{% endif %}

<section id="timeline">
<div class="head"><h2>Timeline</h2><span class="legend">
{% if waterfalls %}
<span><i class="upright" style="--c:{{ colours.step }};--style:dotted"></i>Load changes</span>{% endif %}
{% if summary.outside_objective %}
<span><i class="patch" style="--c:{{ colours.outside }}"></i>Outside the objective</span>{% endif %}
{% if summary.gaps %}<span><i class="patch" style="--c:{{ colours.gap }}"></i>Watch gap</span>{% endif %}
{% if summary.disruptions %}
<span><i class="upright" style="--c:{{ colours.disruption }}"></i>Drain or eviction</span>{% endif %}
{% if summary.interferences %}
<span><i class="upright" style="--c:{{ colours.interference }};--style:dashed"></i>Something else moved</span>
{% endif %}
</span></div>
<p class="hint">Seconds since the load began.
{% if step_s > 1 %}Each point covers {{ step_s }} s: the mean of a rate, and the worst of anything else.{% endif %}
</p>
{{ parts.charts(charts) }}
</section>

{% if summary.cold_starts %}
<section id="cold-starts"><h2>{{ summary.cold_starts|length|count("cold start") }}</h2>
<p class="hint">The way up counts from the first request, and the way back from when the load stopped.</p>
<table class="stacks several">
<thead><tr><th>First request</th>{% for figure in cold_start_figures %}<th>{{ figure.title }}</th>{% endfor %}</tr>
</thead>
{% for each in summary.cold_starts[:max_rows] %}
<tr><th class="name">at {{ each.at_s|seconds }}<small>stage {{ each.stage }}</small></th>
{% for figure in cold_start_figures %}<td data-label="{{ figure.title }}">{{ parts.value(figure, each) }}</td>
{% endfor %}</tr>
{% endfor %}
</table>{{ rest(summary.cold_starts, max_rows, "cold start") }}</section>
{% endif %}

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
</section>
{% endif %}

{{ scalings_table() }}

{% if summary.disruptions %}
<section id="disruptions"><h2>Disruptions</h2><table class="stacks several">
<thead><tr><th>What</th>{% for figure in disruption_figures %}<th>{{ figure.title }}</th>{% endfor %}</tr></thead>
{% for each in summary.disruptions %}
<tr><th class="name">{{ each.action }} {{ each.node or "" }} at {{ each.at_s|round|amount("s") }}
{% if each.error %}<small>{{ each.error }}</small>{% endif %}</th>
{% for figure in disruption_figures %}<td data-label="{{ figure.title }}">{{ parts.value(figure, each) }}</td>
{% endfor %}</tr>
{% endfor %}
</table></section>
{% endif %}

{{ nodes_section() }}

{% if pods %}
<section id="pods"><h2>{{ summary.pods|length|count("new pod") }}</h2>
<table>
<thead><tr><th>Phase</th><th class="number">Median</th><th class="number">Longest</th>
<th class="number">Pods</th></tr></thead>
{% for phase in pod_phases %}
<tr><td><i class="patch {{ phase.figure.key }}"></i>{{ phase.figure.title }}</td>
<td class="number">{{ phase.median or "none" }}</td><td class="number">{{ phase.longest or "none" }}</td>
<td class="number">{{ (phase.finished + phase.unfinished)|amount }}
{% if phase.unfinished %}<small>{{ phase.unfinished|amount }} unfinished</small>{% endif %}</td></tr>
{% endfor %}
</table>
<details{{ " open" if pods|length <= 12 else "" }}><summary>Each pod</summary>
<div class="tall"><table class="stacks">
<thead><tr><th>Pod</th><th class="number">Created at</th>
{% for phase in pod_phases %}<th class="number">{{ phase.figure.title }}</th>{% endfor %}<th></th></tr></thead>
{% for pod in pods %}
<tr><th class="name">{{ pod.name }}<small>{{ "on " ~ pod.node if pod.node else "no node" }}
{{- ", for stage " ~ pod.stage if pod.stage else "" }}</small></th>
<td class="number" data-label="Created at">{{ pod.created_s|seconds }}</td>
{% for phase in pod_phases %}{% set time = time_in(phase.figure.key, pod) %}
<td class="number" data-label="{{ phase.figure.title }}">{{ time or "" }}
{% if not time or time.at_least %}<small class="none">{{ phase.figure.reason_in(pod).text }}</small>{% endif %}</td>
{% endfor %}
<td><div class="stack">{% for phase in pod_phases %}{% set time = time_in(phase.figure.key, pod) %}
{% if time %}<i class="{{ phase.figure.key }}{{ ' unfinished' if time.at_least else '' }}"
 style="width:{{ (100 * time.seconds / longest_pod)|round(1) }}%"></i>{% endif %}{% endfor %}</div></td></tr>
{% endfor %}
</table></div>{{ rest(summary.pods, pods|length, "pod") }}</details>
</section>
{% endif %}

<section id="cost"><h2>Cost</h2><div class="pair">
<table class="facts">
{% set currency = (summary.cost.prices or {}).get("currency", "") %}
{% for figure in cost_figures %}
{% if figure.unit.symbol != "money" %}{{ figure_row(figure) }}
{% elif figure.value_in(summary) is not none %}<tr><th>{{ figure.title }}</th>
<td><b>{{ figure.value_in(summary)|money(currency, at_least=figure.is_lower_bound_in(summary)) }}</b></td></tr>
{% elif summary.cost.prices %}{{ figure_row(figure) }}{% endif %}
{% endfor %}
</table>
<div class="hint">{% for sentence in summary.cost.assumptions %}<p>{{ sentence }}</p>{% endfor %}
{% if not summary.cost.prices %}<p>Give prices to see the cost in money.</p>{% endif %}</div>
</div></section>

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
<section id="elasticity"><h2>Size and elasticity</h2><table class="facts">
{% for figure in size_figures %}{{ figure_row(figure) }}{% endfor %}
{% for figure in elasticity_figures if figure.value_in(summary) is not none %}{{ figure_row(figure) }}
{% if figure.key == "pod_capacity" %}<tr><th>↳ source</th><td>{{ summary.capacity.source }}</td></tr>{% endif %}
{% endfor %}
{% if "elasticity" in summary.reasons %}
<tr><th>Elasticity</th><td><span class="none">{{ summary.reasons.elasticity }}</span></td></tr>
{% endif %}
</table></section>
</div>

{% if summary.endpoints %}
<section id="endpoints"><h2>Endpoints</h2><table class="stacks">
<thead><tr>{% for title in endpoint_rows[0] %}<th>{{ title }}</th>{% endfor %}</tr></thead>
{% for row in endpoint_rows[1:] %}
<tr><td class="name">{{ row[0] }}</td>
{% for cell in row[1:] %}<td class="tight" data-label="{{ endpoint_rows[0][loop.index] }}">{{ cell }}</td>{% endfor %}
</tr>
{% endfor %}
</table>{{ rest(summary.endpoints, max_rows, "endpoint") }}</section>
{% endif %}

{% if summary.gaps %}
<section id="gaps"><h2>Watch gaps</h2><table>
<thead><tr><th>Watch</th><th>From</th><th>To</th><th>Why</th></tr></thead>
{% for gap in summary.gaps[:max_rows] %}
<tr><td>{{ gap.source }}</td><td class="tight">{{ gap.from_s|amount("s") }}</td>
<td class="tight">{{ gap.to_s|amount("s") }}</td><td class="name">{{ gap.reason }}</td></tr>
{% endfor %}
</table>{{ rest(summary.gaps, max_rows, "gap") }}</section>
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
