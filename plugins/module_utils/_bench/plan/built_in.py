"""The settings of the built-in workload: its two sizes, and what Kubernetes would refuse."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from kubernetes.utils import parse_quantity

from ..._errors import InputError
from .providers import google

_COMMON: dict[str, Any] = {
    "workers": 4,
    "target_cpu": 70,
    "readiness_delay": 0,
    "runtime_class": None,
    "node_selectors": {},
    "tolerations": [],
    "service_type": "LoadBalancer",
    "max_unavailable": None,  # No disruption budget, unless a stage evicts.
    "image": None,  # The provider's choice.
}


def _behavior(down_window: int) -> dict[str, Any]:
    double = {"type": "Percent", "value": 100, "periodSeconds": 15}
    many = {"type": "Pods", "value": 1000, "periodSeconds": 15}
    return {
        "scaleUp": {"stabilizationWindowSeconds": 0, "selectPolicy": "Max", "policies": [double, many]},
        "scaleDown": {"stabilizationWindowSeconds": down_window, "selectPolicy": "Min", "policies": [double]},
    }


SIZES: dict[str, dict[str, Any]] = {
    "small": {
        "profile": "quick",
        "fib_n": 24,
        "cpu_request": "100m",
        "cpu_limit": "500m",
        "memory_request": "64Mi",
        "memory_limit": "128Mi",
        "min_replicas": 1,
        "max_replicas": 8,
        "behavior": _behavior(10),
        "readiness_probe": True,
    },
    "perfkit": {
        "profile": "rampup",
        "fib_n": 30,
        "cpu_request": "1000m",
        "cpu_limit": "2000m",
        "memory_request": "2048Mi",
        "memory_limit": "2048Mi",
        "min_replicas": 5,
        "max_replicas": 250,
        "behavior": _behavior(60),
        "readiness_probe": False,
    },
}

SETTINGS = ("size", *_COMMON, *(name for name in SIZES["small"] if name != "profile"))

_RANGES = {
    "fib_n": (0, 45),
    "workers": (1, 64),
    "min_replicas": (1, 100_000),
    "max_replicas": (1, 100_000),
    "target_cpu": (1, 10_000),
    "readiness_delay": (0, 3600),
}
_NAME = r"[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?"


def size_of(given: Mapping[str, Any]) -> str:
    return given["size"] or ("perfkit" if given["provider"] in google.PROVIDERS else "small")


def resolve(given: Mapping[str, Any]) -> dict[str, Any]:
    """The size's values under the user's."""
    size = size_of(given)
    defaults: dict[str, Any] = {"size": size} | _COMMON | SIZES[size]
    values = {name: defaults[name] if given[name] is None else given[name] for name in SETTINGS}
    values["behavior"] = {
        direction: rules | (values["behavior"].get(direction) or {})
        for direction, rules in defaults["behavior"].items()
    }
    for name, (low, high) in _RANGES.items():
        _within(values[name], f"hpa_bench_{name}", low, high)
    if values["min_replicas"] >= values["max_replicas"]:
        raise InputError(
            f"hpa_bench_min_replicas ({values['min_replicas']}) must be below hpa_bench_max_replicas "
            f"({values['max_replicas']}), or there is nothing to scale."
        )
    if values["readiness_delay"] and not values["readiness_probe"]:
        raise InputError("hpa_bench_readiness_delay needs hpa_bench_readiness_probe=true.")
    if values["service_type"] == "ClusterIP" and not given["url"]:
        raise InputError("A ClusterIP Service cannot be reached from outside. Set hpa_bench_url as well.")
    _check_resources(values, "cpu", least=Decimal("0.001"), most=Decimal(512), example="250m")
    _check_resources(values, "memory", least=Decimal(16 << 20), most=Decimal(1 << 44), example="128Mi")
    if given["provider"] == "local":
        _check_fit(values, given["local_nodes"] or 1)
    _check_behavior(values["behavior"])
    values["max_unavailable"] = _budget(values["max_unavailable"])
    values["node_selectors"] = _node_selectors(values["node_selectors"])
    for name, pattern in (("runtime_class", r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?"), ("image", r"[\w.:/@+-]+")):
        if values[name] and not re.fullmatch(pattern, values[name]):
            raise InputError(f"hpa_bench_{name} is not a valid name: {values[name]!r}.")
    return values


def _within(value: int, what: str, low: int, high: int) -> None:
    if isinstance(value, bool) or not low <= value <= high:
        raise InputError(f"{what} must be from {low} to {high}, not {value}.")


def _check_resources(values: dict[str, Any], resource: str, least: Decimal, most: Decimal, example: str) -> None:
    amounts = []
    for name in (f"{resource}_request", f"{resource}_limit"):
        text = values[name] = str(values[name]).strip()
        if text == "none" and name.endswith("limit"):
            continue
        if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([mkMGT]|[KMGT]i)?", text) or not least <= parse_quantity(text) <= most:
            raise InputError(f"hpa_bench_{name} must be a usable amount of {resource} such as {example}, not {text!r}.")
        amounts.append(parse_quantity(text))
    if amounts != sorted(amounts):
        raise InputError(
            f"hpa_bench_{resource}_request ({values[f'{resource}_request']}) is above "
            f"hpa_bench_{resource}_limit ({values[f'{resource}_limit']}). Raise the limit, or set it to none."
        )


def _budget(given: Any) -> int | str | None:
    text = str(given).replace(" ", "")
    if given is not None and not re.fullmatch(r"\d{1,6}|(100|\d\d?)%", text):
        raise InputError(f"hpa_bench_max_unavailable must be a number of pods or a share such as 25%, not {given!r}.")
    return None if given is None else text if text.endswith("%") else int(text)


def _check_fit(values: Mapping[str, Any], nodes: int) -> None:
    """Each local node offers all of this machine's cores."""
    cores = os.cpu_count() or 1
    if values["min_replicas"] > cores // parse_quantity(values["cpu_request"]) * nodes:
        raise InputError(
            f"{values['min_replicas']} pods of {values['cpu_request']} CPU do not fit on the local cluster, "
            f"whose nodes have {cores} cores. Lower hpa_bench_min_replicas or hpa_bench_cpu_request."
        )


def _check_behavior(behavior: Mapping[str, Any]) -> None:
    for direction, rules in behavior.items():
        where = f"hpa_bench_behavior.{direction}"
        _within(rules["stabilizationWindowSeconds"], f"{where}.stabilizationWindowSeconds", 0, 3600)
        if not rules["policies"]:
            raise InputError(f"{where}.policies must hold a policy.")
        for policy in rules["policies"]:
            _within(policy["periodSeconds"], f"periodSeconds in {where}", 1, 1800)
            _within(policy["value"], f"value in {where}", 1, 1_000_000)


def _node_selectors(selectors: Mapping[str, Any]) -> dict[str, str]:
    labels = {
        str(key): str(value).lower() if isinstance(value, bool) else str(value) for key, value in selectors.items()
    }
    for key, value in labels.items():
        if not re.fullmatch(rf"([a-z0-9.-]+/)?{_NAME}", key, re.ASCII) or not re.fullmatch(
            f"({_NAME})?", value, re.ASCII
        ):
            raise InputError(f"hpa_bench_node_selectors has {key}={value}, which is not a valid label.")
    return labels
