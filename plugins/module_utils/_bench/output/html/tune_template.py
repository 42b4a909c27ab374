"""The template of tune.html."""

TEMPLATE = """{% extends "frame" %}
{% import "parts" as parts %}
{% macro percent(value, row) %}{{ (100 * value / row.top)|round(1) }}%{% endmacro %}
{% macro shown(run, key) %}
{{- figure_text(tuning, key, run.figures[key], at_least=key in run.lower_bounds) -}}
{% endmacro %}
{% macro beside(side, row) %}
{% set estimate, values = side.estimate(row.key), side.values(row.key) %}
<td data-label="{{ side.name }}, predicted">
{% if estimate %}{{ figure_text(tuning, row.key, estimate.median) }}
{% if estimate.low != estimate.high %}<small>{{ estimate.low|amount }} to {{ estimate.high|amount }}</small>{% endif %}
{% else %}<span class="none">none</span>{% endif %}</td>
<td data-label="{{ side.name }}, measured">
{% for run, _ in values %}<b>{{ shown(run, row.key) }}</b>{{ "" if loop.last else " · " }}
{% else %}<span class="none">none</span>{% endfor %}
<div class="strip" style="--c:{{ side.colour }}">
{% if estimate %}
<i style="left:{{ percent(estimate.low, row) }};width:{{ percent(estimate.high - estimate.low, row) }}"></i>{% endif %}
{% for run, value in values %}<a style="left:{{ percent(value, row) }}" href="{{ link(run) }}" tabindex="-1"
 title="{{ run.run_id }}" aria-label="{{ run.run_id }}"></a>{% endfor %}</div></td>
{% endmacro %}

{% block title %}Autoscaling recommendation: {{ answer.subject.hpa }}{% endblock %}
{% block main %}
<header><span><b>Autoscaling recommendation</b> · {{ answer.subject.namespace }}/{{ answer.subject.hpa }}</span>
<span>{{ answer.runs|length|count("real run") }}
{% if tuning %} · {{ tuning.candidates|length|count("simulated setting") }}{% endif %}
 · {{ (answer.cluster_seconds / 60)|round(0, "ceil")|count("minute") }}</span></header>
{{ parts.verdict(verdict) }}

{% if questions %}
<div class="answers" id="answer">
{% for part in questions %}
<div class="tile"><span>{{ part.title }}</span><strong>{{ part.value }}</strong>
{% for line in part.lines %}<p>{{ line }}</p>{% endfor %}</div>
{% endfor %}
</div>
{% endif %}

{% if tuning %}
<section id="proof"><h2>Predicted beside measured</h2>
<table class="wide stacks">
<thead><tr><th></th>{% for side in sides %}
<th><i class="patch" style="--c:{{ side.colour }}"></i>{{ side.name }}, predicted</th><th>measured</th>
{% endfor %}</tr></thead>
{% for row in rows %}<tr><th>{{ row.title }}</th>{% for side in sides %}{{ beside(side, row) }}{% endfor %}</tr>
{% endfor %}
</table>
<p class="hint">A prediction is the median of simulated runs, and nine in ten of them lie in its range, the bar. A dot
is a real run. {{ tuning.assumptions|join(" ") }}</p>
</section>

<div class="{{ 'pair' if patch else '' }}">
<section id="front"><h2>Cost against risk</h2>{{ parts.scatter(scatter) }}
<p class="hint">Grey dots are simulated settings. The large ones form the front: no others are both cheaper and less
outside the objective. A square is a prediction, and a dot of its colour is a real run. The recommendation keeps a
margin, and so may lie above the front.</p></section>
{% if patch %}
<section id="patch"><h2>The patch</h2><pre>{{ patch }}</pre>
<p class="hint">It is in <a href="{{ files.PATCH }}">{{ files.PATCH }}</a>. Applying it is up to you.</p>
</section>
{% endif %}
</div>
{% endif %}

<section id="runs"><h2>The real runs</h2><table class="stacks">
<thead><tr><th>Run</th><th>Settings</th><th class="number">Pod-seconds</th>
<th class="number">Outside the objective</th></tr></thead>
{% for run in answer.runs %}
<tr><th class="name"><a href="{{ link(run) }}">{{ run.run_id }}</a></th>
<td>{{ purpose(run) }}{% if run.fitted %} <span class="tag">fitted to</span>{% endif %}
{% if run.problem %} <span class="tag bad">does not count</span><small>{{ run.problem }}</small>{% endif %}</td>
<td class="number" data-label="Pod-seconds">{{ run.figures.pod_seconds|amount }}</td>
<td class="number" data-label="Outside the objective">{{ run.figures.outside_objective_s|amount("s") }}</td></tr>
{% endfor %}
</table>
{% if tuning %}<p class="hint">The model has seen the runs that it was fitted to. The others test it.</p>{% endif %}
</section>

{% if tuning %}
<section id="model"><h2>The model</h2>
<ul>{% for line in tuning.fit.description + tuning.fit.notes %}<li>{{ line }}</li>{% endfor %}
{% if answer.no_fit %}<li>It did not fit once it had the later runs too. {{ answer.no_fit.reason }}</li>{% endif %}
{% for replay in tuning.fit.replays %}
<li>Replaying {{ replay.run_id }}, it gives {{ replay.pod_seconds.predicted.median|amount }} pod-seconds for the real
{{ replay.pod_seconds.measured|amount }}, and {{ replay.outside_objective_s.predicted.median|amount("s") }} outside the
objective for the real {{ replay.outside_objective_s.measured|amount("s") }}.</li>
{% endfor %}</ul>
</section>
{% endif %}
{% endblock %}
"""
