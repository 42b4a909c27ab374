---
# Bind this in addition to another role. The options delete_after and disable_eviction need it,
# and so does a benchmark's cleanup when its pods are on a dead node.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-delete-pods
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
