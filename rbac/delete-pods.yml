---
# Beside another role: for delete_after and disable_eviction, and for a benchmark's pods on a dead node.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-delete-pods
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
