---
# Two CPU targets, twice each, ranked by what they cost.
hpa_bench_sweep:
  values.autoscaling.targetCPUUtilizationPercentage: [50, 90]
hpa_bench_repeats: 2
hpa_bench_reuse_workload: true # This shop has no cache or data that one run could leave for the next.
hpa_bench_prices: {core_hour: 0.04, gib_hour: 0.005, currency: USD}
