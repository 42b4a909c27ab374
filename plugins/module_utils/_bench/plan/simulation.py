"""The options of `hpa_simulate` and `hpa_tune` that say what to simulate, checked."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._errors import InputError
from ..._task import Task
from ..._values import PERCENT, Range
from ..load.source import load_of
from ..model import kinds
from ..model.hpa_change import UTILIZATION
from ..model.kinds import Key
from ..model.quantity import amount
from ..model.search import MAX_REPLICAS
from ..tune.traffic import Traffic
from . import behavior


def _cores(text: str, name: str) -> str:
    try:
        is_valid = 0.001 <= amount(text) <= 1000
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError(f"{name} must be a quantity of CPU, such as 250m or 0.5, not {text!r}.")
    return text


_REPLICAS = kinds.whole_number(Range(1, MAX_REPLICAS))
_KEYS = {
    "target_cpu": kinds.whole_number(UTILIZATION, PERCENT),
    "metric_targets": kinds.DICTIONARY,
    "min_replicas": _REPLICAS,
    "max_replicas": _REPLICAS,
    "behavior": behavior.KIND,
    "cpu_request": kinds.then(kinds.TEXT, _cores),
}


def change_of(params: Mapping[str, Any]) -> dict[str, Any]:
    kind = kinds.dictionary_of({name: Key(each, "") for name, each in _KEYS.items()})
    change: dict[str, Any] = kind.read(params["change"] or {}, "change")
    for direction, rules in (change.get("behavior") or {}).items():
        if "tolerance" in (rules or {}):
            kinds.number(Range(0, 1)).read(rules["tolerance"], f"change.behavior.{direction}.tolerance")
    return change


def traffic_of(params: Mapping[str, Any], task: Task) -> Traffic | None:
    """None if neither `stages` nor `traffic` is given."""
    if params["stages"] is None and not params["traffic"]:
        return None
    load = load_of(params)
    if load.description:
        task.say(load.description)
    return Traffic.planned(load.stages)
