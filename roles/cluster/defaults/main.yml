---
cluster_provider: local
cluster_state: present
cluster_name: ""
cluster_kubeconfig: ""
cluster_context: ""
cluster_project: ""
cluster_location: ""
cluster_gke_options: {}
cluster_google_credentials: {}
cluster_preflight: true
cluster_run_id: ""
cluster_owner: ""
cluster_load_workers: 0
