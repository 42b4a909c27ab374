---
# For the module gpu_driver, together with the Role below.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-gpu-driver
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list]
  # Optional: to notice NVIDIA's GPU Operator before it has started its DaemonSets.
  - apiGroups: [nvidia.com]
    resources: [clusterpolicies]
    verbs: [list]
  # Optional: to recognise an Autopilot cluster that has no node.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [sasecret-redacter.config.common-webhooks.networking.gke.io]
    verbs: [get]
---
# The DaemonSets that it installs. Objects from a manifest of yours need rules of their own.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: scalebench-gpu-driver
  namespace: kube-system
rules:
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [get, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [scalebench-gpu-driver]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
