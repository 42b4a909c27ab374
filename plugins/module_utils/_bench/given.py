"""The options that replace a record's objective and pod capacity when it is analysed again."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .analysis.capacity import given_capacity
from .analysis.objective import Objective

OPTIONS = {
    name: {"type": "float"}
    for name in ("objective_latency_ms", "objective_percentile", "objective_error_rate", "pod_capacity")
}


def given_in(params: Mapping[str, Any]) -> dict[str, float | None]:
    """Checked now, before anything is written."""
    Objective.of(params)
    given_capacity(params)
    return {name: params[name] for name in OPTIONS}
