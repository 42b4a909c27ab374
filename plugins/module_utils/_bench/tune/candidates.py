"""The settings that a search tries. Each is a change of the current ones, and holds only what differs."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._kube.resources import dig
from ..model import hpa_spec
from ..model.quantity import amount
from ..model.search import MAX_REPLICAS, SearchSettings
from .fit import Model
from .hpa import Change, is_cpu, is_utilization, millicores, target_of
from .traffic import Traffic

_HIGHEST_CPU_TARGET = 90
_TARGET_STEPS = 12
_MINIMUM_STEPS = 10
_DOWN_WINDOWS = (5, 15, 30, 60, 120, 300, 600)
_REQUEST_FACTORS = (0.5, 0.75, 1.5, 2)
# A pod is planned to run at this share of its capacity, where the pods that a load needs are worked out.
_COMFORTABLE = 0.6


def _policies(kind: str, value: int, period: int) -> dict[str, Any]:
    return {"selectPolicy": "Max", "policies": [{"type": kind, "value": value, "periodSeconds": period}]}


_UP_POLICIES = (_policies("Percent", 900, 15), _policies("Percent", 100, 15), _policies("Percent", 50, 15))
_DOWN_POLICIES = (_policies("Percent", 100, 15), _policies("Percent", 25, 30))


def pods_needed(model: Model, traffic: Traffic, margin: float) -> int:
    """As many as serve the load's peak at ease."""
    serving, work = model.service.serving, model.service.work
    peak = traffic.peak(3) * (1 + margin) + (work.other_traffic if work else 0)
    each = serving.capacity * _COMFORTABLE if serving.capacity else serving.highest_load
    return min(max(math.ceil(peak / each), 1), MAX_REPLICAS - 1)


@dataclass(frozen=True)
class Space:
    model: Model
    traffic: Traffic
    settings: SearchSettings

    def changes(self) -> list[Change]:
        """The current settings, then those that differ in one way, then combinations at random."""
        axes = [each for each in self._axes() if each != [{}]]
        singles = [option for axis in axes for option in axis]
        rng, wanted = random.Random(0), self.settings.candidates
        combined = (_merged(rng.choice(axis) for axis in axes) for _ in range(20 * wanted))
        found: dict[str, Change] = {"{}": {}}
        for change in filter(self.allows, chain(singles, combined)):
            found.setdefault(repr(change), change)
            if len(found) == wanted:
                break
        return list(found.values())

    def allows(self, change: Change) -> bool:
        """Whether the settings leave something to scale, and keep to the limits."""
        spec, limits = self.model.hpa.spec, self._limits
        least, most = change.get("min_replicas", self._least), change.get("max_replicas", spec["maxReplicas"])
        window = dig(change, "behavior", "scaleDown", "stabilizationWindowSeconds")
        window = hpa_spec.stabilization_window(spec, up=False) if window is None else window
        return bool(
            limits.get("min_replicas", 1) <= least < most <= limits.get("max_replicas", most)
            and window >= limits.get("scale_down_window", 0)
            and change.get("target_cpu", self._cpu_percent or 0) <= limits.get("target_cpu", math.inf)
        )

    @property
    def _limits(self) -> dict[str, Any]:
        return self.settings.limits or {}

    @property
    def _least(self) -> int:
        return hpa_spec.bounds(self.model.hpa.spec)[0]

    @property
    def _cpu_percent(self) -> int | None:
        return next((target_of(each) for each in self.model.hpa.metrics if is_cpu(each) and is_utilization(each)), None)

    def _axes(self) -> Iterator[list[Change]]:
        """For each setting that may vary, its options. The empty one keeps it as it is."""
        vary, sync = self.settings.vary, self.model.service.cycles.sync
        if "target" in vary:
            yield from ([{}, *self._targets(metric)] for metric in self.model.hpa.metrics)
        if "min_replicas" in vary:
            yield [{}, *({"min_replicas": each} for each in self._minimums() if each != self._least)]
        if "max_replicas" in vary:
            yield [{}, *self._maximums()]
        if "windows" in vary:
            shortest = self._limits.get("scale_down_window", math.ceil(sync))
            yield self._windows("scaleDown", {shortest, *(each for each in _DOWN_WINDOWS if each > shortest)})
            # A scale-up window rarely helps, so most candidates keep the current one.
            yield [{}, {}, *self._windows("scaleUp", {0, math.ceil(2 * sync)})]
        if "policies" in vary:
            yield self._paces("scaleUp", _UP_POLICIES)
            yield self._paces("scaleDown", _DOWN_POLICIES)
        if "cpu_request" in vary:
            yield [{}, *self._requests()]

    def _targets(self, metric: hpa_spec.Metric) -> list[Change]:
        current = amount(target_of(metric))
        if is_cpu(metric) and is_utilization(metric):
            return [{"target_cpu": each} for each in self._cpu_targets(int(current)) if each != current]
        name = hpa_spec.metric_name(metric)
        if not is_cpu(metric) and not any(self.model.service.signals[name].weights):
            return []  # It does not follow the load.
        values = [float(f"{current * factor:.2g}") for factor in (0.4, 0.55, 0.7, 0.85, 1.2, 1.4, 1.7, 2, 2.5)]
        if is_utilization(metric):
            return [{"metric_targets": {name: round(each)}} for each in values if 1 <= each <= _HIGHEST_CPU_TARGET]
        return [{"metric_targets": {name: _quantity(each)}} for each in values if each >= 0.001]

    def _cpu_targets(self, current: int) -> list[int]:
        """Up to what a full pod shows, less the tolerance. Above that the HPA would never add one."""
        service = self.model.service
        highest = self._limits.get("target_cpu", max(_HIGHEST_CPU_TARGET, current))
        if service.work and service.serving.capacity and "cpu_request" not in self.settings.vary:
            full = (service.work.idle + service.work.per_request * service.serving.capacity) / service.cpu_request
            highest = min(highest, 100 * full / 1.15)
        grain = 5 if highest >= 50 else 1
        steps = np.linspace(highest / 3, highest, _TARGET_STEPS + 1)
        return sorted({max(int(each / grain + 1e-9) * grain, 1) for each in steps})

    def _minimums(self) -> list[int]:
        lowest = self._limits.get("min_replicas", min(self._least, 2))
        highest = max(pods_needed(self.model, self.traffic, self.settings.margin), lowest)
        return sorted({round(each) for each in np.geomspace(lowest, highest, _MINIMUM_STEPS)} | {lowest + 1})

    def _maximums(self) -> list[Change]:
        """It is raised where the load needs that. Lowering it would save little, and fail under more load."""
        most, limit = self.model.hpa.spec["maxReplicas"], self._limits.get("max_replicas", MAX_REPLICAS)
        needed = (
            max(pods_needed(self.model, self.traffic, self.settings.margin), self._limits.get("min_replicas", 1)) + 1
        )
        wanted = min(max(needed, most), limit)
        return [] if wanted == most else [{"max_replicas": wanted}]

    def _windows(self, direction: str, seconds: Iterable[int]) -> list[Change]:
        current = hpa_spec.stabilization_window(self.model.hpa.spec, up=direction == "scaleUp")
        others = sorted(each for each in seconds if each != current)
        return [{}, *({"behavior": {direction: {"stabilizationWindowSeconds": each}}} for each in others)]

    def _paces(self, direction: str, options: Iterable[dict[str, Any]]) -> list[Change]:
        current = dig(self.model.hpa.spec, "behavior", direction, default={})
        is_disabled = current.get("selectPolicy") == "Disabled"
        others = [each for each in options if is_disabled or each["policies"] != current.get("policies")]
        return [{}, {}, *({"behavior": {direction: each}} for each in others)]

    def _requests(self) -> list[Change]:
        service = self.model.service
        if not service.cpu_request:
            raise InputError("vary has cpu_request, and the pods request no CPU.")
        requests = (service.cpu_request * factor for factor in _REQUEST_FACTORS)
        return [{"cpu_request": millicores(each)} for each in requests if 0.001 <= each <= (service.cpu_limit or each)]


def _quantity(value: float) -> str:
    return str(int(value)) if value.is_integer() else f"{round(value * 1000)}m"


def _merged(changes: Iterable[Change]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for change in changes:
        for key, value in change.items():
            merged[key] = _merged([merged.get(key, {}), value]) if isinstance(value, dict) else value
    return merged
