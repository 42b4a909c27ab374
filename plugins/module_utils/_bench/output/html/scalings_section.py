"""The report's table of scalings, each with a bar of its phases."""

from __future__ import annotations

from dataclasses import dataclass

from ...analysis.scalings import ScalingSummary
from ...model import figures
from ...model.figures import Figure
from ..scaling_table import describe_cause, slowest_in_order

_MAX_ROWS = 200

# A macro, for the report's template.
MACRO = """{% macro scalings_table() %}
{% if scalings.rows %}
<section id="scalings"><h2>{{ summary.scalings|length|count("scaling") }}</h2>
<p class="hint">The lag counts from when the load first called for the change, and ≈ marks one that is estimated from
how the metric followed the load. The pods' times count from the change. A scale-up's bar follows the pod that was
Ready last.</p>
<p class="legend">{% for phase in scalings.phases %}
<span><i class="patch {{ phase.key }}"></i>{{ phase.title }}</span>{% endfor %}</p>
<div class="tall"><table class="stacks several">
<thead><tr><th>Replicas</th>{% for figure in scalings.times %}<th class="number">{{ figure.title }}</th>{% endfor %}
<th></th></tr></thead>
{% for row in scalings.rows %}{% set each = row.scaling %}
<tr><th class="name">{{ each.replicas_before }} → {{ each.replicas_after }} at {{ each.at_s|seconds }}
<small>{{ row.cause }}</small>{% for note in row.notes %}<small class="none">{{ note }}</small>{% endfor %}</th>
{% for figure in scalings.times %}{% set value = figure.value_in(each) %}
<td class="number" data-label="{{ figure.title }}">{% if value is not none %}
{{ "≈" if figure.key == "lag_s" and each.lag_estimated else "" }}{{ value|seconds }}{% endif %}</td>
{% endfor %}
<td><div class="stack">{% for phase, seconds in row.phases %}<i class="{{ phase.key }}"
 title="{{ phase.title }}: {{ seconds|seconds }}" style="width:{{ (100 * seconds / scalings.longest)|round(1) }}%"></i>
{%- endfor %}</div></td></tr>
{% endfor %}
</table></div>{{ rest(summary.scalings, scalings.rows|length, "scaling") }}
</section>
{% endif %}
{% endmacro %}
"""


@dataclass(frozen=True)
class Row:
    scaling: ScalingSummary
    cause: str
    notes: list[str]  # Why figures are missing.
    phases: list[tuple[Figure, float]]  # Those that are known.


@dataclass(frozen=True)
class Section:
    rows: list[Row]
    times: list[Figure]
    phases: list[Figure]  # For the legend.
    longest: float  # The seconds of a bar's full width.


def section(scalings: list[ScalingSummary]) -> Section:
    rows = [_row(scaling) for scaling in slowest_in_order(scalings, _MAX_ROWS)]
    drawn = {phase for row in rows for phase, _ in row.phases}
    longest = max((sum(seconds for _, seconds in row.phases) for row in rows), default=0)
    legend = [phase for phase in figures.of(figures.PHASE) if phase in drawn]
    return Section(rows, figures.of(figures.SCALING), legend, longest or 1)


def _row(scaling: ScalingSummary) -> Row:
    reasons = (figure.reason_in(scaling) for figure in figures.of(figures.SCALING, direction=scaling["direction"]))
    notes = list(dict.fromkeys(reason.text for reason in reasons if reason))
    phases = [
        (figures.find(figures.PHASE, key), value) for key, value in scaling["phases"].items() if value is not None
    ]
    return Row(scaling, f"cause: {describe_cause(scaling)}", notes, phases)
