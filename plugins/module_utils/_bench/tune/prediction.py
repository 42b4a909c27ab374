"""From simulated runs to predicted figures."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..model import words
from ..model.prices import HOUR_SECONDS, PodSize, Prices, per_month
from .hpa import Hpa
from .results import Estimate, Prediction
from .rules import Array
from .service import Service
from .simulation import Outcome
from .traffic import Traffic

# Pods may get more load than any was seen to serve for this long, before nothing is said of their latency.
UNTRIED_SECONDS = 3


def estimate(draws: Array) -> Estimate:
    low, median, high = (float(f"{each:.4g}") for each in np.quantile(draws, [0.05, 0.5, 0.95], method="nearest"))
    return {"median": median, "low": low, "high": high}


def in_words(figure: Estimate, unit: str = "") -> str:
    """Such as "31 s (24 to 40)"."""
    median = words.amount(figure["median"], unit)
    low, high = (words.amount(figure[key], "money" if unit == "money" else "") for key in ("low", "high"))
    return median if low == high else f"{median} ({low} to {high})"


@dataclass(frozen=True)
class Pricing:
    """Turns pod-seconds into the cost of a month, as a run's summary does."""

    service: Service
    prices: Prices | None
    traffic: Traffic

    @property
    def period(self) -> float:
        return (self.prices or Prices()).period(self.traffic.seconds)

    @property
    def figure(self) -> str:
        """The cost by which settings are ranked."""
        if self._money(self.service.size):
            return "money_per_month"
        return "core_hours_per_month" if self.service.size.cores else "pod_seconds"

    def costs(self, outcome: Outcome, index: int, hpa: Hpa) -> dict[str, Array]:
        """The draws of each cost that is known, for the HPA in that column."""
        service = self.service
        size = PodSize(service.size.cores + hpa.cpu_request - service.cpu_request, service.size.gib)
        pod_hours = per_month(1, self.period) * outcome.period_pod_seconds[:, index] / HOUR_SECONDS
        each = {"core_hours_per_month": size.cores, "money_per_month": self._money(size)}
        known = {key: pod_hours * factor for key, factor in each.items() if factor}
        return known | {"pod_seconds": outcome.pod_seconds[:, index]}

    def _money(self, size: PodSize) -> float:
        """For one pod and hour."""
        if self.prices is None:
            return 0
        share_of_node = size.cores / self.service.node_cores if self.service.node_cores else 0
        return self.prices.of_pods(HOUR_SECONDS, size) + self.prices.of_nodes(HOUR_SECONDS * share_of_node)

    def assumptions(self) -> list[str]:
        sentences = (self.prices or Prices()).assumptions(self.traffic.seconds)
        if self.prices and self.prices.node_hour:
            price = words.money(self.prices.node_hour, self.prices.currency)
            sentences[0] = f"A node-hour costs {price}, and a pod pays for the share of a node's CPU that it requests."
        return sentences


def prediction(outcome: Outcome, index: int, hpa: Hpa, pricing: Pricing) -> Prediction:
    costs = {key: estimate(draws) for key, draws in pricing.costs(outcome, index, hpa).items()}
    is_known = np.median(outcome.untried[:, index]) <= UNTRIED_SECONDS
    return {
        "pod_seconds": costs["pod_seconds"],
        "outside_objective_s": estimate(outcome.outside[:, index]) if is_known else None,
        "peak_replicas": estimate(outcome.peak_replicas[:, index]),
        "core_hours_per_month": costs.get("core_hours_per_month"),
        "money_per_month": costs.get("money_per_month"),
    }


def reservations(service: Service, traffic: Traffic, predicted: Prediction) -> list[str]:
    """Where a prediction goes beyond what the fitted runs showed."""
    serving, lifecycle, found = service.serving, service.lifecycle, []
    if predicted["outside_objective_s"] is None:
        found.append(
            f"Pods would get more than the {words.number(serving.highest_load)} requests a second that one was seen to "
            "serve, and no run overloaded one. So the time outside the objective is not predicted, and the other "
            "figures hold only if a pod can serve that much. Add a run with a step that overloads the pods at rest."
        )
    if traffic.peak(5) > 1.5 * serving.highest_total:
        found.append(
            f"The runs served at most {words.number(serving.highest_total)} requests a second, and this load reaches "
            f"{words.number(traffic.peak(5))}. The prediction holds only if nothing that the pods share limits them."
        )
    if lifecycle.room is None and predicted["peak_replicas"]["median"] > 1.25 * lifecycle.most_pods:
        found.append(
            f"The runs had at most {words.count(lifecycle.most_pods, 'pod')}, and none waited for a node. The "
            f"prediction takes the nodes to have room for {predicted['peak_replicas']['median']:.0f}."
        )
    return found
