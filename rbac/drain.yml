---
# For the module drain, the playbook rolling_drain, and a benchmark's stages with drain.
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
  # Optional: a pod goes as soon as its budget allows, and check mode can judge budgets.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  # Optional: an event for each pod that is removed.
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
