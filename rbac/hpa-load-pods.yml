---
# Beside scalebench-hpa-measure or scalebench-hpa-bench, for load from pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-hpa-load-pods
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, create, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  # Kubernetes asks for create as well from 1.35.
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
  # Optional: why a worker ended.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # Optional: why the workers' pods are refused.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
