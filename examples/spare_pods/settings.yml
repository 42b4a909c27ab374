---
# What do spare pods at low priority buy me? Two pods fit on a node, and a new node takes 30 s.
hpa_bench_manifests: [examples/spare_pods/app.yml.j2]
hpa_bench_sweep:
  spare_pods: [0, 3]
hpa_bench_stages:
  - {duration: 5, rate: 2}
  - {duration: 60, rate: 30}
hpa_bench_objective_latency_ms: 250

hpa_bench_local_max_nodes: 4
hpa_bench_local_node_cpu: 250m
hpa_bench_local_node_boot_delay: 30
hpa_bench_local_node_idle_time: 10
hpa_bench_local_sync_period: 5
hpa_bench_local_metrics_resolution: 5
