---
# Values for examples/chart, as for `helm install --values`.
autoscaling:
  enabled: true
  scaleDownWindowSeconds: 15 # So that a short run sees the pods go again.
