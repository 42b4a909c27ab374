---
# Fail if the service misses these limits, or needs clearly more pods than the stored run.
hpa_bench_baseline: results/main
hpa_bench_thresholds:
  - {figure: error_rate, max: 1%}
  - {figure: outside_objective_s, max_increase: 20s}
  - {figure: pod_seconds, max_increase_percent: 40%}
