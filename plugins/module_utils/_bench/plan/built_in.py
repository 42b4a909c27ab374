"""The settings of the built-in workload, and the defaults of its two sizes."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, fields, replace
from decimal import Decimal
from typing import Any

from kubernetes.utils import parse_quantity

from ..._errors import InputError
from ..._kube.labels import DNS_SUBDOMAIN
from ..._values import PERCENT, SECONDS, Range
from ..model import kinds
from ..model.hpa_change import UTILIZATION, HpaChange
from ..model.kinds import Key
from ..model.setting import Kind, setting
from . import behavior as hpa_behavior

NO_LIMIT = "none"
PROFILES = {"small": "quick", "perfkit": "rampup"}
OF_THE_HPA = tuple(field.name for field in fields(HpaChange))

_REPLICAS = kinds.whole_number(Range(1, 100_000))
_TOLERATION = {
    "key": Key(kinds.TEXT, "The taint's key."),
    "operator": Key(kinds.choice("Equal", "Exists"), "How the value is compared."),
    "value": Key(kinds.TEXT, "The taint's value."),
    "effect": Key(kinds.choice("NoSchedule", "PreferNoSchedule", "NoExecute"), "The taint's effect."),
    "tolerationSeconds": Key(kinds.whole_number(unit=SECONDS), "How long a NoExecute taint is tolerated."),
}
# The least and the most that a pod could use, and an example.
_AMOUNTS = {"cpu": (Decimal("0.001"), 512, "250m"), "memory": (16 << 20, 1 << 44, "128Mi")}


def _amount(resource: str, *, optional: bool = False) -> Kind:
    least, most, example = _AMOUNTS[resource]

    def read(given: Any, name: str) -> str:
        text = str(given).strip()
        if optional and text == NO_LIMIT:
            return text
        if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([mkMGT]|[KMGT]i)?", text) or not least <= parse_quantity(text) <= most:
            raise InputError(f"{name} must be a usable amount of {resource} such as {example}, not {text!r}.")
        return text

    return Kind({"type": "raw"}, read)


def _pods_or_share(given: Any, name: str) -> int | str:
    text = str(given).replace(" ", "")
    if not re.fullmatch(r"\d{1,6}|(100|\d\d?)%", text):
        raise InputError(f"{name} must be a number of pods or a share such as 25%, not {given!r}.")
    return text if text.endswith("%") else int(text)


def _setting(kind: Kind, description: str) -> Any:
    """Each can be swept, and takes its default from the size."""
    return setting(kind, description, sweepable=True)


@dataclass(frozen=True)
class BuiltInSettings:
    """For a workload of the user's, only those of the HPA may be set. They then replace what its own HPA has."""

    size: str | None = _setting(
        kinds.choice(*PROFILES),
        "Defaults for the built-in workload and the profile. V(small), the default, fits two cores. V(perfkit) is "
        "PerfKitBenchmarker's, and the default on Google Cloud.",
    )
    image: str | None = _setting(
        kinds.matching(r"[\w.:/@+-]+", "a valid name of an image"),
        "An image with C(python3) for the built-in workload. By default the local cluster's own, else "
        "C(docker.io/library/python:3.12-slim).",
    )
    fib_n: int | None = _setting(
        kinds.whole_number(Range(0, 45)),
        "Which Fibonacci number a request computes. Each one more costs 1.6 times the CPU. By default 24, or 30 for "
        "V(perfkit).",
    )
    workers: int | None = _setting(kinds.whole_number(Range(1, 64)), "Worker processes in a pod. By default 4.")
    cpu_request: str | None = _setting(_amount("cpu"), "A pod's CPU request. By default 100m, or 1000m for V(perfkit).")
    cpu_limit: str | None = _setting(
        _amount("cpu", optional=True), "A pod's CPU limit, or V(none). By default 500m, or 2000m for V(perfkit)."
    )
    memory_request: str | None = _setting(
        _amount("memory"), "A pod's memory request. By default 64Mi, or 2048Mi for V(perfkit)."
    )
    memory_limit: str | None = _setting(
        _amount("memory", optional=True),
        "A pod's memory limit, or V(none). By default 128Mi, or 2048Mi for V(perfkit).",
    )
    readiness_probe: bool | None = _setting(
        kinds.BOOLEAN, "Whether pods have a readiness probe. By default they do, except for V(perfkit)."
    )
    readiness_delay: int | None = _setting(
        kinds.whole_number(Range(0, 3600), SECONDS),
        "The time before the first readiness probe, in seconds or such as V(1m). By default 0.",
    )
    runtime_class: str | None = _setting(kinds.matching(DNS_SUBDOMAIN, "a valid name"), "The pods' runtime class.")
    node_selectors: dict[str, str] | None = _setting(kinds.LABELS, "Labels that the pods' nodes must have.")
    tolerations: list[dict[str, Any]] | None = _setting(
        kinds.list_of(kinds.dictionary_of(_TOLERATION)), "The pods' tolerations, as in Kubernetes."
    )
    service_type: str | None = _setting(
        kinds.choice("LoadBalancer", "NodePort", "ClusterIP"),
        "The built-in Service's type. By default V(LoadBalancer). "
        "V(ClusterIP) needs load from pods, O(url), or a route to it.",
    )
    min_replicas: int | None = _setting(
        kinds.whole_number(Range(0, 100_000)),
        "The HPA's minimum. By default that of your own HPA, else 1, or 5 for V(perfkit). Only a ScaledObject takes 0.",
    )
    max_replicas: int | None = _setting(
        _REPLICAS, "The HPA's maximum. By default that of your own HPA, else 8, or 250 for V(perfkit)."
    )
    target_cpu: int | None = _setting(
        kinds.whole_number(UTILIZATION, PERCENT),
        "The HPA's target, in percent of the CPU request, such as V(70) or V(70%). By default that of your own HPA, "
        "else 70.",
    )
    metric_targets: dict[str, Any] | None = _setting(
        kinds.DICTIONARY,
        "Targets for your own HPA's other metrics, by name, such as C(memory), C(requests_per_second) or, for one "
        "container, C(app/cpu). Each is a percentage or a quantity, as the present target is.",
    )
    behavior: dict[str, Any] | None = _setting(
        hpa_behavior.KIND,
        "The HPA's C(behavior), as in Kubernetes. Each key that you give replaces that of your own HPA, or of the "
        "built-in one, which scales up at once and down after 10 s, or 60 s for V(perfkit).",
    )
    max_unavailable: int | str | None = _setting(
        Kind({"type": "raw"}, _pods_or_share),
        "Gives the built-in workload a disruption budget of this many pods, or a share such as V(25%). By default 1 "
        "where a stage drains or evicts, and otherwise no budget.",
    )

    @property
    def hpa_change(self) -> HpaChange:
        return HpaChange(**{name: getattr(self, name) for name in OF_THE_HPA})

    @property
    def requested_cores(self) -> Decimal:
        return Decimal(parse_quantity(self.cpu_request))

    @property
    def footprint(self) -> tuple[Any, ...]:
        """What decides how many nodes the workload needs before the load."""
        return self.min_replicas, self.cpu_request, self.memory_request, self.node_selectors, self.runtime_class


_COMMON = BuiltInSettings(
    workers=4, target_cpu=70, readiness_delay=0, node_selectors={}, tolerations=[], service_type="LoadBalancer"
)
_SIZES = {
    "small": replace(
        _COMMON,
        fib_n=24,
        cpu_request="100m",
        cpu_limit="500m",
        memory_request="64Mi",
        memory_limit="128Mi",
        min_replicas=1,
        max_replicas=8,
        behavior=hpa_behavior.fast(down_window=10),
        readiness_probe=True,
    ),
    "perfkit": replace(
        _COMMON,
        fib_n=30,
        cpu_request="1000m",
        cpu_limit="2000m",
        memory_request="2048Mi",
        memory_limit="2048Mi",
        min_replicas=5,
        max_replicas=250,
        behavior=hpa_behavior.fast(down_window=60),
        readiness_probe=False,
    ),
}


def complete(given: BuiltInSettings, size: str, *, disrupted: bool) -> BuiltInSettings:
    """The user's values over those of the size, checked against each other."""
    defaults = replace(_SIZES[size], size=size, max_unavailable=1 if disrupted else None)
    found = replace(defaults, **{name: value for name, value in asdict(given).items() if value is not None})
    found = replace(found, behavior=hpa_behavior.merged(defaults.behavior or {}, given.behavior or {}))
    if not found.min_replicas:
        raise InputError("hpa_bench_min_replicas must be at least 1. Only a KEDA ScaledObject scales to zero.")
    if found.min_replicas >= (found.max_replicas or 0):
        raise InputError(
            f"hpa_bench_min_replicas ({found.min_replicas}) must be below hpa_bench_max_replicas "
            f"({found.max_replicas}), or there is nothing to scale."
        )
    if found.readiness_delay and not found.readiness_probe:
        raise InputError("hpa_bench_readiness_delay needs hpa_bench_readiness_probe=true.")
    if found.metric_targets:
        raise InputError("The built-in workload scales by CPU alone. Set hpa_bench_target_cpu, not metric_targets.")
    _check_limit("cpu", found.cpu_request, found.cpu_limit)
    _check_limit("memory", found.memory_request, found.memory_limit)
    return found


def _check_limit(resource: str, request: str | None, limit: str | None) -> None:
    if limit != NO_LIMIT and parse_quantity(request) > parse_quantity(limit):
        raise InputError(
            f"hpa_bench_{resource}_request ({request}) is above hpa_bench_{resource}_limit ({limit}). "
            "Raise the limit, or set it to none."
        )
