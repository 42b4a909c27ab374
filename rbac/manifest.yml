---
# For the module manifest with Deployments. Each other kind needs a rule with the same verbs.
# Only `wait` needs list and watch, and only `state: absent` needs delete.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-manifest
rules:
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
