"""An HPA's `behavior` as a setting."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._errors import InputError
from ..._values import SECONDS, Range
from ..model import kinds
from ..model.kinds import Key


def _not_empty(policies: list[Any], name: str) -> list[Any]:
    if not policies:
        raise InputError(f"{name} must hold a policy.")
    return policies


_POLICY = {
    "type": Key(kinds.choice("Pods", "Percent"), "The unit of the value.", required=True),
    "value": Key(kinds.whole_number(Range(1, 1_000_000)), "The most change in a period.", required=True),
    "periodSeconds": Key(kinds.whole_number(Range(1, 1800), SECONDS), "The period.", required=True),
}
_RULES = {
    "stabilizationWindowSeconds": Key(
        kinds.whole_number(Range(0, 3600), SECONDS), "How long a recommendation must hold."
    ),
    "selectPolicy": Key(kinds.choice("Max", "Min", "Disabled"), "Which policy counts."),
    "tolerance": Key(kinds.RAW, "How far from the target is close enough."),
    "policies": Key(kinds.then(kinds.list_of(kinds.dictionary_of(_POLICY)), _not_empty), "Limits on the pace."),
}
KIND = kinds.dictionary_of(
    {
        "scaleUp": Key(kinds.dictionary_of(_RULES), "The rules for scaling up."),
        "scaleDown": Key(kinds.dictionary_of(_RULES), "The rules for scaling down."),
    }
)


def fast(down_window: int) -> dict[str, Any]:
    """PerfKitBenchmarker's rules: up at once, and down after that many seconds."""
    double = {"type": "Percent", "value": 100, "periodSeconds": 15}
    many = {"type": "Pods", "value": 1000, "periodSeconds": 15}
    return {
        "scaleUp": {"stabilizationWindowSeconds": 0, "selectPolicy": "Max", "policies": [double, many]},
        "scaleDown": {"stabilizationWindowSeconds": down_window, "selectPolicy": "Min", "policies": [double]},
    }


def merged(base: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """In each direction, a key of `given` replaces that of `base`."""
    return {direction: rules | (given.get(direction) or {}) for direction, rules in base.items()}
