"""The frame of a page: one file that holds its styles, scripts and data, and may fetch nothing.

Templates are Python strings, because Ansible sends a module only the Python files that it imports.
"""

from __future__ import annotations

import base64
import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

import jinja2

from ...model import words
from .parts import PARTS
from .script import SCRIPT
from .style import STYLE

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
{% block nav %}{% endblock %}
{% block main %}{% endblock %}
<footer>Made by scalebench.kube from the record alone.</footer>
</main>
{% if plots %}
<script id="plots" type="application/json">{{ plots|tojson }}</script>
{% for script in scripts %}
<script>{{ script|safe }}</script>
{% endfor %}
{% endif %}
</body>
</html>
"""

Tone = Literal["good", "warn", "bad", ""]


@dataclass(frozen=True)
class Verdict:
    """The box at the top of a page."""

    tone: Tone
    title: str
    lines: list[str]
    details: Sequence[str] = ()  # In smaller letters, below the lines.


@functools.cache
def _scripts() -> tuple[list[str], str]:
    """The scripts, and their hashes: the browser will run no other."""
    library = Path(str(metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    scripts = [library.read_text(encoding="utf-8"), SCRIPT]
    hashes = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    return scripts, " ".join(f"'sha256-{each}'" for each in hashes)


@functools.cache
def _template(text: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.DictLoader({"frame": _FRAME, "parts": PARTS}),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {
        "amount": words.unbroken,
        "seconds": words.seconds,
        "money": words.money,
        "count": words.count,
        "setting": words.setting,
    }
    return environment.from_string(text)


def render(template: str, plots: list[dict[str, Any]], **values: Any) -> str:
    """A whole page. `plots` has the data of each of the template's charts, in their order."""
    scripts, allowed = _scripts()
    return _template(template).render(style=STYLE, scripts=scripts, allowed=allowed, plots=plots, **values)
