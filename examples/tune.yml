---
# `make tune`: a cautious HPA under a wave of load, on the local cluster. Short periods keep it to a few minutes.
hpa_bench_local_sync_period: 5
hpa_bench_local_metrics_resolution: 5

# The current settings.
hpa_bench_target_cpu: 50
hpa_bench_min_replicas: 2
hpa_bench_behavior: {scaleDown: {stabilizationWindowSeconds: 30}}

hpa_bench_stages:
  - {duration: 10s, rate: 5}
  - {duration: 20s, rate: 5, to: 40}
  - {duration: 25s, rate: 40}
  - {duration: 10s, rate: 40, to: 5}

hpa_bench_objective_latency_ms: 300
hpa_bench_objective_window: 5s
hpa_bench_prices: {core_hour: 0.04, gib_hour: 0.005, currency: USD, load_every: 3m}
