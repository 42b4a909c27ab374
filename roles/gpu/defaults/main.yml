---
gpu_connection: {}
gpu_state: present
gpu_resource: nvidia.com/gpu
gpu_node_selectors: []
gpu_min_nodes: 1
gpu_min_gpus: 1
gpu_timeout: 600
gpu_max_restarts: 3
gpu_placeholder: true
gpu_placeholder_tolerations: []
gpu_installer: auto
