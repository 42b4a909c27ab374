# Made from the settings' declarations by `make reference`. Do not edit it.

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  guard_error_rate:
    description: Stop the load when more than this share of the requests in O(guard_window) fails, such
      as V(5%). The results so far are kept, and the run is invalid.
    type: raw
  guard_latency_ms:
    description: Stop the load when O(guard_percentile) of the latencies in O(guard_window) is above this,
      in milliseconds or such as V(2s). A request that has waited this long counts before it ends.
    type: raw
  guard_percentile:
    description: The percentile that O(guard_latency_ms) limits.
    type: raw
    default: 95
  guard_window:
    description: How many of the latest seconds the guard judges together.
    type: raw
    default: 10
"""
