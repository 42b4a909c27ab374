---
# For reading an HPA's External and Object metrics, such as a queue's length. Each metric is a resource of its API.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-hpa-metrics
rules:
  - apiGroups: [external.metrics.k8s.io]
    resources: ["*"]
    verbs: [list]
  - apiGroups: [custom.metrics.k8s.io]
    resources: ["*"]
    verbs: [get]
