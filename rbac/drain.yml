---
# For the module drain, the playbook rolling_drain, and benchmark stages that drain a node.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-drain
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch]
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
