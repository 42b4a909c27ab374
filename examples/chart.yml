---
# Deploy a Helm chart into a namespace of the run's own, and send it GET requests.
hpa_bench_chart: examples/chart
hpa_bench_values: [examples/values.yml]
hpa_bench_namespace: shop-bench
hpa_bench_path: /search?q=socks
