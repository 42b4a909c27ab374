---
# For the module job_wait. For another kind of job, replace the group and the resource of the first rule.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-job-wait
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch]
  # Optional: to report why a job failed or is stuck.
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]
  # Optional: to quote a failed pod's log.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
