"""What a run is judged by: the objective for latency and errors, and what one pod can serve."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ..._values import MILLISECONDS, PERCENT, POSITIVE, SHARE, Range
from . import kinds
from .setting import read, setting


@dataclass(frozen=True)
class Objective:
    latency_ms: float = 500
    percentile: float = 95
    error_rate: float = 0.01


@dataclass(frozen=True)
class Criteria:
    """A stored run can be judged anew by other criteria. Those that are unset then stay as in its record."""

    objective_latency_ms: float | None = setting(
        kinds.number(POSITIVE, MILLISECONDS),
        "The latency that O(objective_percentile) of a second's requests must keep, in milliseconds or such as "
        "V(1.5s). A new run's default is 500.",
    )
    objective_percentile: float | None = setting(
        kinds.number(Range(1, 100), PERCENT),
        "The percentile that O(objective_latency_ms) limits. A new run's default is 95.",
    )
    objective_error_rate: float | None = setting(
        kinds.number(Range(0, 1, open_high=True), SHARE),
        "The share of a second's requests that may fail, such as V(0.05) or V(5%). A new run's default is 1%.",
    )
    pod_capacity: float | None = setting(
        kinds.number(POSITIVE),
        "The requests a second, or the users, that one pod can serve. Demand and the elasticity figures follow from "
        "it. A new run's default is to measure it, as the rate at which a pod uses the CPU that it requests.",
    )

    @property
    def objective(self) -> Objective:
        given = {name.removeprefix("objective_"): value for name, value in asdict(self).items()}
        return Objective(**{name: given[name] for name in asdict(Objective()) if given[name] is not None})

    def over(self, settings: Mapping[str, Any]) -> Criteria:
        """These criteria, and for those that are unset the ones in a record's settings."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return read(Criteria, {**settings, **given})
