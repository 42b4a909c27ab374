---
# For the module hpa_measure. It is read-only.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-hpa-measure
  labels:
    scalebench.io/aggregate-to-hpa-bench: "true"
rules:
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  # For another kind of scale target, replace the next two rules.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments/scale]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods, services, nodes]
    verbs: [list, watch]
  # Optional: to read CPU usage, from which a pod's capacity is estimated.
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [list]
  # Optional: to time the request for a node and an image's pull, and to say why pods got no node.
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  # Optional: to time Karpenter's requests for nodes.
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims]
    verbs: [list, watch]
