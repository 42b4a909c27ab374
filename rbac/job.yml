---
# For the module job, a benchmark's job before the load, and gpu_wait's placeholder.
# For another kind of job, replace the group and the resource of the first rule.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-job
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, patch, delete]
  # Optional: why a job failed or is stuck.
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]
  # Optional: the log of a pod that failed.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
