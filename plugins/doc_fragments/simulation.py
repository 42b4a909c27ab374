from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
requirements: [kubernetes, numpy]
attributes:
  check_mode:
    description: It only reads, so it does the same.
    support: full
  diff_mode:
    description: It changes nothing.
    support: none
options:
  runs:
    description:
      - Folders of runs of one service, or folders that hold such folders. One or two runs are enough, and 32 the most.
      - The first gives the current HPA, and the defaults for the load, the objective and the prices.
      - The best run has a step that overloads the pods at rest for 10 to 30 s, and holds until the HPA has settled.
    type: list
    elements: path
    required: true
  stages:
    description: The load to simulate, as for M(scalebench.kube.hpa_measure), without drains and evictions.
    type: list
    elements: dict
"""
