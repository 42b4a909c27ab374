# Made from the settings' declarations by `make reference`. Do not edit it.

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  allowed_outside:
    description: For how long a run may be outside the objective and still meet it, in seconds or such
      as V(1m).
    type: raw
    default: 0
  margin:
    description: Settings must meet the objective with this much more traffic, such as V(0.2) or V(20%),
      in 19 of 20 simulated runs.
    type: raw
    default: 0.1
  vary:
    description: What the search may change.
    type: list
    choices:
      - target
      - min_replicas
      - max_replicas
      - windows
      - policies
      - cpu_request
    elements: str
    default:
      - target
      - min_replicas
      - max_replicas
      - windows
      - policies
  limits:
    description: How far the search may go.
    type: dict
    suboptions:
      min_replicas:
        description: The lowest C(minReplicas). By default 2, or 1 if that is the current one.
        type: int
      max_replicas:
        description: The highest C(maxReplicas). By default it may rise to what the traffic needs.
        type: int
      target_cpu:
        description: The highest CPU target. By default 90%, or the current one if that is higher.
        type: raw
      scale_down_window:
        description: The shortest scale-down window. By default one sync period.
        type: raw
  candidates:
    description: The most settings to try.
    type: int
    default: 1000
"""
