"""What a run is judged by: the objective for latency and errors, what one pod can serve, and the prices."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..._values import MILLISECONDS, PERCENT, POSITIVE, SECONDS, SHARE, Range
from . import kinds, words
from .prices import PRICES
from .setting import read, setting


@dataclass(frozen=True)
class Objective:
    latency_ms: float | None = 500  # None if only the first chunk is limited.
    percentile: float = 95
    error_rate: float = 0.01
    window: int = 1  # Seconds.
    first_chunk_ms: float | None = None
    metric_limit: float | None = None  # On a metric that the autoscaler scales by, such as a queue's length.
    metric: str | None = None  # Its name, if the autoscaler has several.

    def describe(self) -> str:
        """Such as "p95 within 500 ms and errors within 1%, over windows of 5 s"."""
        limits = []
        if self.latency_ms is not None:
            limits.append(f"p{self.percentile:g} within {self.latency_ms:,g} ms")
        if self.first_chunk_ms is not None:
            limits.append(f"the first chunk's p{self.percentile:g} within {self.first_chunk_ms:,g} ms")
        if self.metric_limit is not None:
            limits.append(f"{self.metric or 'the scaling metric'} within {self.metric_limit:,g}")
        text = f"{', '.join(limits)} and errors within {words.amount(self.error_rate, 'share')}"
        return f"{text}, over windows of {self.window} s" if self.window > 1 else text


@dataclass(frozen=True)
class Criteria:
    """A stored run can be judged anew by other criteria. Those that are unset then stay as in its record."""

    objective_latency_ms: float | None = setting(
        kinds.number(POSITIVE, MILLISECONDS),
        "The latency that O(objective_percentile) of a window's requests must keep, in milliseconds or such as "
        "V(1.5s). A new run's default is 500, unless O(objective_first_chunk_ms) is set.",
    )
    objective_first_chunk_ms: float | None = setting(
        kinds.number(POSITIVE, MILLISECONDS),
        "Likewise the time until the first chunk of a streamed answer. By default it has no limit of its own.",
    )
    objective_percentile: float | None = setting(
        kinds.number(Range(1, 100), PERCENT),
        "The percentile at which latency is limited. A new run's default is 95.",
    )
    objective_error_rate: float | None = setting(
        kinds.number(Range(0, 1, open_high=True), SHARE),
        "The share of a window's requests that may fail, such as V(0.05) or V(5%). A new run's default is 1%.",
    )
    objective_window: int | None = setting(
        kinds.whole_number(Range(1, 3600), SECONDS),
        "The time over which the objective is judged, in seconds or such as V(1m). It should hold enough requests for "
        "the percentile, such as 20 for the 95th. A new run's default is 1.",
    )
    objective_metric_limit: float | None = setting(
        kinds.number(Range(0)),
        "The most that the autoscaler's metric may be, such as V(100) for a queue's backlog. An External or Object "
        "metric counts as a whole, and any other in the unit of its target. By default it has no limit.",
    )
    objective_metric: str | None = setting(
        kinds.TEXT,
        "The metric that O(objective_metric_limit) is for, by its name in the HPA. By default the only External or "
        "Object metric, or else the only one.",
    )
    pod_capacity: float | None = setting(
        kinds.number(POSITIVE),
        "The requests a second, or the users, that one pod can serve. Demand and the elasticity figures follow from "
        "it. A new run's default is to measure it, as O(capacity_by) says.",
    )
    capacity_by: str | None = setting(
        kinds.choice("requests", "objective"),
        "How a pod's capacity is measured. V(requests) takes the load at which it uses the resources that it requests. "
        "V(objective) takes the most that it served within the objective, which gives SPEC's demand. A new run's "
        "default is V(requests).",
    )
    prices: dict[str, Any] | None = setting(
        PRICES,
        "What a requested core and GiB cost for an hour, or else a node, as in C(core_hour=0.04 gib_hour=0.005). A "
        "run's cost is then also given in money, and a comparison ranks by that.",
        identity=False,
    )

    @property
    def objective(self) -> Objective:
        given = {name.removeprefix("objective_"): value for name, value in asdict(self).items()}
        objective = Objective(**{name: given[name] for name in asdict(Objective()) if given[name] is not None})
        if self.objective_first_chunk_ms and not self.objective_latency_ms:  # A whole stream takes seconds.
            return replace(objective, latency_ms=None)
        return objective

    def in_full(self) -> Criteria:
        """With the objective's defaults stated, so that they count over those of a record."""
        return replace(self, **{f"objective_{name}": value for name, value in asdict(self.objective).items()})

    def over(self, settings: Mapping[str, Any]) -> Criteria:
        """These criteria, and for those that are unset the ones in a record's settings."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return read(Criteria, {**settings, **given})
