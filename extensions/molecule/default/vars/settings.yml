---
hpa_bench_cluster_name: molecule
hpa_bench_results_dir: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/results"
hpa_bench_run_id: molecule
hpa_bench_local_sync_period: 2
hpa_bench_local_metrics_resolution: 2
hpa_bench_cpu_request: 50m
hpa_bench_max_replicas: 3
hpa_bench_behavior: {scaleDown: {stabilizationWindowSeconds: 0}}
hpa_bench_stages:
  - {duration: 2, rate: 1}
  - {duration: 24, rate: 25}
  - {duration: 8, rate: 25, evict: 1}
  - {duration: 16, users: 1}
