# Made from the settings' declarations by `make reference`. Do not edit it.

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  objective_latency_ms:
    description: The latency that O(objective_percentile) of a second's requests must keep, in milliseconds
      or such as V(1.5s). A new run's default is 500.
    type: raw
  objective_percentile:
    description: The percentile that O(objective_latency_ms) limits. A new run's default is 95.
    type: raw
  objective_error_rate:
    description: The share of a second's requests that may fail, such as V(0.05) or V(5%). A new run's
      default is 1%.
    type: raw
  pod_capacity:
    description: The requests a second, or the users, that one pod can serve. Demand and the elasticity
      figures follow from it. A new run's default is to measure it, as the rate at which a pod uses the
      CPU that it requests.
    type: float
"""
