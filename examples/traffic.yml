---
# What to send: four searches to each checkout, with values from a CSV.
hpa_bench_requests:
  - name: search
    path: /search?q=${word}
    csv: examples/products.csv
    weight: 4
  - name: checkout
    path: /checkout
    json: {sku: "${sku}", quantity: "${quantity:json}"}
    csv: examples/products.csv
    status: [201]

# When to send it: an hour of a Grafana panel in three minutes, scaled so that its peak is 30 requests a second.
hpa_bench_traffic:
  file: examples/lunch.csv
  speed: 20
  peak: 30

# At these rates one second has too few requests for a 95th percentile.
hpa_bench_objective_window: 10s
