# The local cluster's own image. On another cluster use any with python3, such as docker.io/library/python:3.12-slim.
image: localhost/scalebench/python:3

# The rounds of arithmetic that a search costs. A checkout costs twice as many.
work: 100000

resources:
  requests: {cpu: 100m, memory: 48Mi}
  limits: {cpu: 500m, memory: 128Mi}

autoscaling:
  enabled: false
  minReplicas: 1
  maxReplicas: 8
  targetCPUUtilizationPercentage: 70
  scaleDownWindowSeconds: 300
