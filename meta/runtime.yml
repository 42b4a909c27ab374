---
requires_ansible: ">=2.19.0,<2.23"
action_groups:
  k8s:
    - _render
    - drain
    - evict
    - gke_disk_labels
    - gpu_driver
    - gpu_wait
    - hpa_deployed
    - hpa_measure
    - hpa_workload
    - job
    - job_wait
    - manifest
  gcp:
    - artifact_repository
    - gke_cluster
    - gke_cluster_info
    - gke_disk_labels
    - gke_node_pool
    - gke_preflight
    - gke_teardown
    - hpa_upload
    - image_build
