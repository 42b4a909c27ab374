---
# For the module evict.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-evict
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # Optional: to evict a pod as soon as its budget allows, and to evaluate budgets in check mode.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  # Optional: to record an event for each pod that is removed.
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
