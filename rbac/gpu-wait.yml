---
# For the module gpu_wait.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-gpu-wait
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  # Optional, unless a DRA driver hands out the GPUs: to count its devices.
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices]
    verbs: [list, watch]
  # Optional: to find the installers, and to wait for unrestricted_clocks.
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list]
  # Optional, unless unrestricted_clocks is on: to fail early when an installer keeps crashing.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  # Optional: to quote the installer's log in an error.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # Optional: to report why an installer does not start.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
