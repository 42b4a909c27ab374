---
# For the module manifest with Deployments. Each other kind needs a rule with the same verbs.
# list and watch are only for wait, and delete is only for state absent.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-manifest
rules:
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
