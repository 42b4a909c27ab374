from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  hpa_change:
    description: Settings that replace those of the HPA. What is not given stays as it is.
    type: dict
    suboptions:
      target_cpu:
        description: The target of its one metric of CPU utilization, in percent of the request.
        type: int
      metric_targets:
        description:
          - Targets by the metric's name, such as C(memory), C(requests_per_second) or, for one container, C(app/cpu).
          - Each is a percentage or a quantity, as the present target is.
          - For a ScaledObject they are numbers in a trigger's metadata, such as C(lagThreshold) or C(orders.value).
        type: dict
      min_replicas:
        description: Its C(minReplicas).
        type: int
      max_replicas:
        description: Its C(maxReplicas).
        type: int
      behavior:
        description: As in Kubernetes. Under C(scaleUp) and C(scaleDown), each key that you give replaces the HPA's.
        type: dict
"""
