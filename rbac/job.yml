---
# For the module job, for hpa_bench_job, and for gpu_wait's placeholder pods.
# For another kind of job, replace the group and the resource of the first rule.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-job
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, patch, delete]
  # Optional: to report why a job failed or is stuck.
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]
  # Optional: to quote a failed pod's log.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
