"""The section of report.html on the nodes that were added: each node's phases, end to end."""

from __future__ import annotations

from dataclasses import dataclass

from ...analysis.nodes import PHASES, NodeSummary
from ...analysis.summary import Summary
from ...model import figures
from ...model.figures import Figure
from .waterfall import Bar

_MAX_NODES = 50


@dataclass(frozen=True)
class NodeRow:
    node: NodeSummary
    bars: list[Bar]


@dataclass(frozen=True)
class NodesSection:
    figures: list[Figure]  # Of the whole run.
    rows: list[NodeRow]
    seconds: float  # The width of every row.


def section(summary: Summary) -> NodesSection | None:
    """None for a run that neither added a node nor pulled an image."""
    shown = figures.about(figures.Topic.NODES)
    if not summary["new_nodes"]:
        shown = [figure for figure in shown if figure.value_in(summary) is not None]
    rows = [NodeRow(node, _bars(node)) for node in summary["new_nodes"][:_MAX_NODES]]
    ends = ((bar.start or 0) + (bar.seconds or 0) for row in rows for bar in row.bars)
    return NodesSection(shown, rows, max(ends, default=0) or 1) if shown else None


def _bars(node: NodeSummary) -> list[Bar]:
    """End to end, from the first moment that is known."""
    phases = [figures.find(figures.NODE, key) for key in (*PHASES, "image_pull_s")]
    bars = [Bar(each.key, each.title, each.value_in(node), None, each.reason_in(node)) for each in phases]
    if node["node_provisioning_s"] is None and node["unschedulable_at_s"] is not None and not node["request_source"]:
        # Without the request, the first two phases are known only together.
        both = node["registered_at_s"] - node["unschedulable_at_s"]
        bars[:2] = [Bar("node_provisioning_s", "Asking and provisioning", both, None)]
    start, placed = 0.0, []
    for bar in bars:
        placed.append(Bar(bar.key, bar.title, bar.seconds, start, bar.reason))
        start += bar.seconds or 0
    return placed


# It uses the page's macros `bars`, `figure_row` and `rest`.
MACRO = """{% macro nodes_section() %}
{% if nodes %}
<section id="nodes"><h2>{{ summary.new_nodes|length|count("new node") if nodes.rows else "Image pulls" }}</h2>
<table class="facts">{% for figure in nodes.figures %}{{ figure_row(figure) }}{% endfor %}</table>
{% if nodes.rows %}
<details{{ " open" if nodes.rows|length <= 4 else "" }}><summary>Each node</summary>
<p class="hint">From the moment that a pod was unschedulable. All nodes share one scale.</p>
{% for row in nodes.rows %}{% set node = row.node %}
<div class="step">
<div class="head"><h3>{{ node.name }}</h3>
<span>{% if node.machine_type %}{{ node.machine_type }} · {% endif %}registered at
 {{ node.registered_at_s|round|amount("s") }}
{%- if node.gone_at_s is not none %} · gone at {{ node.gone_at_s|round|amount("s") }}{% endif %}</span></div>
{% if node.scheduler_message %}<p class="hint">The scheduler said: {{ node.scheduler_message }}</p>{% endif %}
{{ bars("phases", row.bars, nodes.seconds) }}
</div>
{% endfor %}
{{ rest(summary.new_nodes, nodes.rows|length, "node") }}</details>
{% endif %}
</section>
{% endif %}
{% endmacro %}
"""
