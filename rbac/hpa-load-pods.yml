---
# For sending load from pods. Bind it in addition to scalebench-hpa-measure or scalebench-hpa-bench.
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
  # Kubernetes 1.35 and later require create as well as get.
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
  # Optional: to report why a worker exited.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # Optional: to report why the workers' pods were rejected.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  # Optional: to give the workers the requests and limits that the namespace demands.
  - apiGroups: [""]
    resources: [limitranges, resourcequotas]
    verbs: [list]
