"""What pods and nodes cost: the user's prices, what a pod requests, and the step from one run to a month."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ..._errors import InputError
from ..._values import POSITIVE, SECONDS, Range
from . import kinds, words
from .lines import SubjectLine
from .quantity import amount

HOUR_SECONDS = 3600
MONTH_HOURS = 730
_GIB = 2**30


@dataclass(frozen=True)
class PodSize:
    """What one pod requests."""

    cores: float
    gib: float

    @classmethod
    def of(cls, subject: SubjectLine) -> PodSize:
        """The sum over the containers that run for the pod's whole life, unless the pod has a request of its own."""
        own = subject.get("pod_template", {}).get("resources")
        containers = list(_container_resources(subject))

        def total(resource: str) -> float:
            stated = ((own or {}).get("requests") or {}).get(resource)
            return amount(stated) if stated else sum(_request(each, resource) for each in containers)

        return cls(total("cpu"), total("memory") / _GIB)


def _container_resources(subject: SubjectLine) -> Iterator[Mapping[str, Any]]:
    by_name = {each["name"]: each.get("resources") for each in subject.get("containers", ())}
    for name, each in (subject.get("pod_template", {}).get("initContainers") or {}).items():
        if each.get("restartPolicy") == "Always":  # A sidecar.
            by_name.setdefault(name, each.get("resources"))
    return filter(None, by_name.values())


def _request(resources: Mapping[str, Any], resource: str) -> float:
    """Kubernetes takes a limit as the request, where there is none."""
    stated = {**(resources.get("limits") or {}), **(resources.get("requests") or {})}
    return amount(stated.get(resource, 0))


@dataclass(frozen=True)
class Prices:
    """Either of what the pods request, or of the nodes. The fields are the keys of the setting `prices`."""

    core_hour: float = 0
    gib_hour: float = 0
    node_hour: float = 0
    currency: str = ""
    load_every: float | None = None  # Seconds.

    def as_given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    def of_pods(self, pod_seconds: float, size: PodSize) -> float:
        return pod_seconds / HOUR_SECONDS * (size.cores * self.core_hour + size.gib * self.gib_hour)

    def of_nodes(self, node_seconds: float) -> float:
        return node_seconds / HOUR_SECONDS * self.node_hour

    def period(self, load_seconds: float) -> float:
        """The seconds from one load's start to the next in an assumed month. By default whole hours.

        A minute's grace keeps a load of an hour and two seconds hourly.
        """
        hours = max(math.ceil((load_seconds - 60) / HOUR_SECONDS), 1)
        return max(self.load_every or hours * HOUR_SECONDS, load_seconds)

    def assumptions(self, load_seconds: float) -> list[str]:
        """Sentences that state the prices, if there are any, and what a month is."""
        month = (
            f"A month has {MONTH_HOURS} hours, in which this load comes every {_every(self.period(load_seconds))}, "
            "with the steady state in between."
        )
        if self.node_hour:
            return [f"A node-hour costs {self._exact(self.node_hour)}, and every node of the cluster counts.", month]
        if self.core_hour or self.gib_hour:
            core, gib = self._exact(self.core_hour), self._exact(self.gib_hour)
            return [f"A requested core-hour costs {core}, and a GiB-hour {gib}.", month]
        return [month]

    def _exact(self, price: float) -> str:
        return f"{price:.10g} {self.currency}".rstrip()


def _every(seconds: float) -> str:
    for length, noun in ((HOUR_SECONDS, "hour"), (60, "minute")):
        if seconds % length == 0:
            return noun if seconds == length else words.count(seconds / length, noun)
    return words.amount(seconds, "s")


def per_month(amount_per_period: float, period_seconds: float) -> float:
    return amount_per_period * MONTH_HOURS * HOUR_SECONDS / period_seconds


def _check(prices: dict[str, Any], name: str) -> dict[str, Any] | None:
    of_pods = prices.get("core_hour") or prices.get("gib_hour")
    if of_pods and prices.get("node_hour"):
        raise InputError(f"{name} takes core_hour and gib_hour, or node_hour. Both would pay for the same cores twice.")
    if prices and not (of_pods or prices.get("node_hour")):
        raise InputError(f"{name} needs a price above 0: core_hour and gib_hour, or node_hour.")
    return prices or None


_PRICE = kinds.number(Range(0, 1e9))
_KEYS = {
    "core_hour": kinds.Key(_PRICE, "The price of one requested core for an hour."),
    "gib_hour": kinds.Key(_PRICE, "The price of one requested GiB of memory for an hour."),
    "node_hour": kinds.Key(_PRICE, "The price of one node for an hour, in place of the other two."),
    "currency": kinds.Key(
        kinds.matching(r"[^\d\s]{1,8}", "a short name or sign such as USD"), "Shown beside money, such as V(USD)."
    ),
    "load_every": kinds.Key(
        kinds.number(POSITIVE, SECONDS),
        "For the cost of a month, how often the load comes, such as V(10m) or V(24h). By default every hour or, for a "
        "longer load, every whole number of hours that holds it.",
    ),
}
PRICES = kinds.then(kinds.dictionary_of(_KEYS), _check)
