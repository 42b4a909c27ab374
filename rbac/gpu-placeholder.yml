---
# For the placeholder of gpu_wait. Bind it in addition to scalebench-job, in the placeholder's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-gpu-placeholder
rules:
  # Optional: to give the placeholder the requests and limits that the namespace demands.
  - apiGroups: [""]
    resources: [limitranges, resourcequotas]
    verbs: [list]
