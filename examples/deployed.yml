---
# Measure a service that already runs in the cluster of your kubeconfig. Nothing is deployed, changed or deleted.
hpa_bench_provider: existing
hpa_bench_deployed: shop/checkout # Its HPA, as NAMESPACE/NAME.
hpa_bench_stages:
  - {duration: 1m, rate: 2}
  - {duration: 3m, rate: 2, to: 30}
  - {duration: 7m, rate: 2} # Longer than an HPA's default scale-down window.

# Stop the load if it hurts.
hpa_bench_guard_error_rate: 5%
hpa_bench_guard_latency_ms: 2s
