---
# For the module gpu_driver. Bind the Role below as well.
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
  # Optional: to detect NVIDIA's GPU Operator before it has started its DaemonSets.
  - apiGroups: [nvidia.com]
    resources: [clusterpolicies]
    verbs: [list]
  # Optional: to see which nodes' GPUs a DRA driver hands out. Otherwise only its DaemonSet shows it.
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices]
    verbs: [list]
  # Optional: to recognise an Autopilot cluster that has no node.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [sasecret-redacter.config.common-webhooks.networking.gke.io]
    verbs: [get]
---
# For the DaemonSets that gpu_driver installs. If you give it a manifest, add rules for the objects in it.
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
  # Optional: to give the DaemonSets the requests and limits that the namespace demands.
  - apiGroups: [""]
    resources: [limitranges, resourcequotas]
    verbs: [list]
