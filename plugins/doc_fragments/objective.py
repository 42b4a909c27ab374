# Made from the settings' declarations by `make reference`. Do not edit it.

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  objective_latency_ms:
    description: The latency that O(objective_percentile) of a window's requests must keep, in milliseconds
      or such as V(1.5s). A new run's default is 500, unless O(objective_first_chunk_ms) is set.
    type: raw
  objective_first_chunk_ms:
    description: Likewise the time until the first chunk of a streamed answer. By default it has no limit
      of its own.
    type: raw
  objective_percentile:
    description: The percentile at which latency is limited. A new run's default is 95.
    type: raw
  objective_error_rate:
    description: The share of a window's requests that may fail, such as V(0.05) or V(5%). A new run's
      default is 1%.
    type: raw
  objective_window:
    description: The time over which the objective is judged, in seconds or such as V(1m). It should hold
      enough requests for the percentile, such as 20 for the 95th. A new run's default is 1.
    type: raw
  objective_metric_limit:
    description: The most that the autoscaler's metric may be, such as V(100) for a queue's backlog. An
      External or Object metric counts as a whole, and any other in the unit of its target. By default
      it has no limit.
    type: float
  objective_metric:
    description: The metric that O(objective_metric_limit) is for, by its name in the HPA. By default
      the only External or Object metric, or else the only one.
    type: str
  pod_capacity:
    description: The requests a second, or the users, that one pod can serve. Demand and the elasticity
      figures follow from it. A new run's default is to measure it, as O(capacity_by) says.
    type: float
  capacity_by:
    description: How a pod's capacity is measured. V(requests) takes the load at which it uses the resources
      that it requests. V(objective) takes the most that it served within the objective, which gives SPEC's
      demand. A new run's default is V(requests).
    type: str
    choices:
      - requests
      - objective
  prices:
    description: What a requested core and GiB cost for an hour, or else a node, as in C(core_hour=0.04
      gib_hour=0.005). A run's cost is then also given in money, and a comparison ranks by that.
    type: dict
    suboptions:
      core_hour:
        description: The price of one requested core for an hour.
        type: float
      gib_hour:
        description: The price of one requested GiB of memory for an hour.
        type: float
      node_hour:
        description: The price of one node for an hour, in place of the other two.
        type: float
      currency:
        description: Shown beside money, such as V(USD).
        type: str
      load_every:
        description: For the cost of a month, how often the load comes, such as V(10m) or V(24h). By default
          every hour or, for a longer load, every whole number of hours that holds it.
        type: raw
"""
