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
  # Optional: a pod goes as soon as its budget allows, and check mode can judge budgets.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  # Optional: an event for each pod that is removed.
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
