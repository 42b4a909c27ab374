---
hpa_bench_cluster_name: molecule
hpa_bench_results_dir: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/results"
hpa_bench_run_id: molecule
hpa_bench_local_sync_period: 5
hpa_bench_local_metrics_resolution: 5
hpa_bench_cpu_request: 50m
hpa_bench_max_replicas: 3
hpa_bench_stages:
  - {duration: 5, rate: 1}
  - {duration: 45, rate: 25}
  - {duration: 60, users: 1}
