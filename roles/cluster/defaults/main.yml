---
cluster_provider: local
cluster_state: present
cluster_name: ""
cluster_kubeconfig: ""
cluster_context: ""
