"""The macros that the pages share. A template gets them by `{% import "parts" as parts %}`."""

PARTS = """
{% macro verdict(verdict) %}
<section class="verdict {{ verdict.tone }}" id="verdict">
<h1>{{ verdict.title }}</h1>
{% for line in verdict.lines %}<p>{{ line }}</p>{% endfor %}
{% for line in verdict.details %}<p class="hint">{{ line }}</p>{% endfor %}
</section>
{% endmacro %}

{# A long value gets smaller letters, so that it stays on one line. #}
{% macro tile(tile) %}
{% set value = tile.value or "none" %}
<div class="tile"><span>{{ tile.title }}</span>
<b style="--letters:{{ value|length }}"{% if tile.value is none %} class="none"{% endif %}>{{ value }}</b>
{{- tile.note }}</div>
{% endmacro %}

{# All of a page's charts, which share one time axis. #}
{% macro charts(charts) %}
<div class="charts" tabindex="0" role="group" aria-label="Charts over time">
<div class="zoom screen">
<button value="earlier" aria-label="Earlier">←</button><button value="out" aria-label="Zoom out">&minus;</button>
<button value="in" aria-label="Zoom in">+</button><button value="later" aria-label="Later">→</button>
<button value="all">Show all</button></div>
{% for chart in charts %}
<figure>
<figcaption><span><b>{{ chart.title }}</b> {{ chart.unit }}</span>
<span class="legend">
{% for each in chart.legend %}
<span><i class="line {{ each.dash }}" style="color:{{ each.colour }}"></i>{{ each.name }}</span>
{% endfor %}
{% for each in chart.marks if each.points %}
<span><i class="mark {{ each.symbol }}" style="--c:{{ each.colour }}"></i>{{ each.name }}</span>
{% endfor %}
{% if chart.limit %}<span><i class="line dash"></i>{{ chart.limit[0] }}</span>{% endif %}
</span></figcaption>
<div class="chart" style="height:{{ chart.height }}px" role="img" aria-label="{{ chart.title }} over time"></div>
{% if chart.note %}<p class="hint">{{ chart.note }}</p>{% endif %}
</figure>
{% endfor %}
<div class="readout screen" aria-live="polite"></div>
</div>
<p class="hint screen">Point or tap to read all charts at one moment. Drag or pinch to zoom.
With the keyboard: ← and → move, + and &minus; zoom, and 0 shows all.</p>
{% endmacro %}

{% macro scatter(scatter) %}
<figure class="scatter">
<figcaption><span><b>{{ scatter.y_title }}</b> against {{ scatter.x_title }}</span></figcaption>
<div class="plane">
{% for tick in scatter.y_ticks %}
<div class="level" style="bottom:{{ tick.percent }}%"><span>{{ tick.text }}</span></div>
{% endfor %}
{% for tick in scatter.x_ticks %}<span class="tick" style="left:{{ tick.percent }}%">{{ tick.text }}</span>{% endfor %}
{% if scatter.allowed_percent %}<div class="allowed" style="width:{{ scatter.allowed_percent }}%"></div>{% endif %}
{% for placed in scatter.placed %}{% set point = placed.point %}
<a class="point{{ ' main' if point.label else '' }}{{ ' open' if point.is_lower_bound else '' }}
{{- ' faint' if point.is_faint else '' }}"
 title="{{ point.title }}" aria-label="{{ point.title }}"{% if point.link %} href="{{ point.link }}"{% endif %}
 style="left:{{ placed.x_percent }}%;bottom:{{ placed.y_percent }}%;--c:{{ point.colour }};--shift:{{ placed.shift }}">
{%- if point.label %}<span>{{ point.label }}</span>{% endif %}</a>
{% endfor %}
</div>
</figure>
{% endmacro %}

{% macro value(figure, part) %}
{% set found = figure.value_in(part) %}
{% if found is none %}<span class="none">{{ figure.reason_in(part).text }}</span>
{%- elif figure.unit.symbol == "s" %}{{ found|seconds }}
{%- else %}{{ found|amount(figure.unit.symbol, at_least=figure.is_lower_bound_in(part)) }}{% endif %}
{% endmacro %}
"""
