"""The settings of a search for the cheapest HPA that meets the objective."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..._values import PERCENT, SECONDS, SHARE, Range
from . import kinds
from .hpa_change import UTILIZATION
from .kinds import Key
from .setting import setting
from .stages import MAX_SECONDS

MAX_REPLICAS = 1000
_REPLICAS = kinds.whole_number(Range(1, MAX_REPLICAS))
_VARIED = ["target", "min_replicas", "max_replicas", "windows", "policies"]
_LIMITS = {
    "min_replicas": Key(_REPLICAS, "The lowest C(minReplicas). By default 2, or 1 if that is the current one."),
    "max_replicas": Key(_REPLICAS, "The highest C(maxReplicas). By default it may rise to what the traffic needs."),
    "target_cpu": Key(
        kinds.whole_number(UTILIZATION, PERCENT),
        "The highest CPU target. By default 90%, or the current one if that is higher.",
    ),
    "scale_down_window": Key(
        kinds.whole_number(Range(0, 3600), SECONDS), "The shortest scale-down window. By default one sync period."
    ),
}


@dataclass(frozen=True)
class SearchSettings:
    allowed_outside: float = setting(
        kinds.number(Range(0, MAX_SECONDS), SECONDS),
        "For how long a run may be outside the objective and still meet it, in seconds or such as V(1m).",
        default=0,
    )
    margin: float = setting(
        kinds.number(Range(0, 10), SHARE),
        "Settings must meet the objective with this much more traffic, such as V(0.2) or V(20%), in 19 of 20 "
        "simulated runs.",
        default=0.1,
    )
    vary: list[str] = setting(
        kinds.list_of(kinds.choice(*_VARIED, "cpu_request")), "What the search may change.", default=_VARIED
    )
    limits: dict[str, Any] | None = setting(kinds.dictionary_of(_LIMITS), "How far the search may go.")
    candidates: int = setting(kinds.whole_number(Range(10, 5000)), "The most settings to try.", default=1000)
