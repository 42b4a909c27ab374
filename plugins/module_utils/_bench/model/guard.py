"""The guard's settings: limits on errors and latency, past which the load is stopped."""

from __future__ import annotations

from dataclasses import dataclass

from ..._values import MILLISECONDS, PERCENT, POSITIVE, SECONDS, SHARE, Range
from . import kinds
from .setting import setting


@dataclass(frozen=True)
class GuardLimits:
    """None counts in a run's identity: a run that the guard did not stop is as one without a guard."""

    guard_error_rate: float | None = setting(
        kinds.number(Range(0, 1, open_high=True), SHARE),
        "Stop the load when more than this share of the requests in O(guard_window) fails, such as V(5%). The results "
        "so far are kept, and the run is invalid.",
        identity=False,
    )
    guard_latency_ms: float | None = setting(
        kinds.number(POSITIVE, MILLISECONDS),
        "Stop the load when O(guard_percentile) of the latencies in O(guard_window) is above this, in milliseconds or "
        "such as V(2s). A request that has waited this long counts before it ends.",
        identity=False,
    )
    guard_percentile: float = setting(
        kinds.number(Range(1, 100), PERCENT),
        "The percentile that O(guard_latency_ms) limits.",
        default=95,
        identity=False,
    )
    guard_window: int = setting(
        kinds.whole_number(Range(1, 3600), SECONDS),
        "How many of the latest seconds the guard judges together.",
        default=10,
        identity=False,
    )
