---
# The role hpa_bench sets these three in their place, where no extra variable reaches them.
_gpu_connection: "{{ gpu_connection }}"
_gpu_state: "{{ gpu_state }}"
_gpu_demand:
  resource: "{{ gpu_resource }}"
  node_selectors: "{{ gpu_node_selectors }}"
  count: "{{ gpu_min_gpus }}"
  tolerations: "{{ gpu_placeholder_tolerations }}"
