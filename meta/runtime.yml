---
requires_ansible: ">=2.19.0"
action_groups:
  k8s:
    - hpa_measure
    - hpa_workload
    - manifest
