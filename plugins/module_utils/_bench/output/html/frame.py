"""The frame of a page: one file that holds its styles, scripts and data, and may fetch nothing.

Templates are Python strings, because Ansible sends a module only the Python files that it imports.
"""

from __future__ import annotations

import base64
import functools
import hashlib
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2

from ...model import words
from .style import STYLE

_SCRIPT = """
const figures = JSON.parse(document.getElementById("figures").textContent);
const charts = [...document.querySelectorAll(".chart")];
const config = {displayModeBar: false, responsive: true, showTips: false, doubleClick: "reset"};
const touch = matchMedia("(pointer: coarse)").matches;
charts.forEach(async (chart, index) => {
  const {data, layout} = figures[index];
  const roomy = chart.clientWidth > 600 ? {} : {annotations: layout.annotations.filter((each, at, all) =>
    ((all[at + 1]?.x ?? layout.xaxis.range[1]) - each.x) / layout.xaxis.range[1] > 0.2)};
  await Plotly.newPlot(chart, data, {...layout, ...roomy, dragmode: touch ? false : "zoom"}, config);
  chart.on("plotly_relayout", () => {
    const range = chart.layout.xaxis.range;
    for (const other of charts) {
      if (String(other.layout.xaxis.range) !== String(range)) Plotly.relayout(other, {"xaxis.range": [...range]});
    }
  });
});
"""

_FRAME = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src {{ allowed }}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{% block title %}{% endblock %}</title>
<style>{{ style|safe }}</style>
</head>
<body>
<main>
{% block main %}{% endblock %}
<footer>Made by scalebench.kube from the record alone.</footer>
</main>
{% if figures %}
<script id="figures" type="application/json">{{ figures|tojson }}</script>
{% for script in scripts %}
<script>{{ script|safe }}</script>
{% endfor %}
{% endif %}
</body>
</html>
"""

_PARTS = """
{% macro verdict(tone, title, lines) %}
<section class="verdict {{ tone }}" id="verdict">
<h1>{{ title }}</h1>
{% for line in lines %}<p>{{ line }}</p>{% endfor %}
</section>
{% endmacro %}

{% macro chart(chart) %}
<figure>
<figcaption><span><b>{{ chart.title }}</b> {{ chart.unit }}</span>
<span class="legend">
{% for each in chart.legend %}
<span><i class="line {{ each.dash }}" style="color:{{ each.colour }}"></i>{{ each.name }}</span>
{% endfor %}
{% if chart.limit %}<span><i class="line dash"></i>{{ chart.limit[0] }}</span>{% endif %}
</span></figcaption>
<div class="chart" style="height:{{ chart.height }}px" role="img" aria-label="{{ chart.title }} over time"></div>
</figure>
{% endmacro %}

{% macro figure(value, unit, reason) %}
{% if value is none %}<span class="none">{{ reason or "not observed" }}</span>
{%- elif unit == "s" %}{{ value|seconds }}
{%- else %}{{ value|amount(unit) }}{% endif %}
{% endmacro %}
"""


@functools.cache
def _scripts() -> tuple[list[str], str]:
    """The scripts, and their hashes: the browser will run no other."""
    library = Path(str(metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    scripts = [library.read_text(encoding="utf-8"), _SCRIPT]
    hashes = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    return scripts, " ".join(f"'sha256-{each}'" for each in hashes)


@functools.cache
def _template(text: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.DictLoader({"frame": _FRAME, "parts": _PARTS}),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {
        "amount": words.unbroken,
        "seconds": words.seconds,
        "count": words.count,
        "setting": words.setting,
    }
    return environment.from_string(text)


def render(template: str, figures: list[dict[str, Any]], **values: Any) -> str:
    scripts, allowed = _scripts()
    return _template(template).render(style=STYLE, scripts=scripts, allowed=allowed, figures=figures, **values)
