---
# For the module hpa_workload with the built-in workload.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-hpa-workload
  labels:
    scalebench.io/aggregate-to-hpa-bench: "true"
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch, create]
  # Put your hpa_bench_namespace here.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [fib]
    verbs: [get, patch, delete]
  - apiGroups: [""]
    resources: [configmaps, services]
    resourceNames: [fib]
    verbs: [get, create, patch]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [fib]
    verbs: [get, list, watch, create, patch]
  # A series that keeps the pods replaces the HPA by one with the other name.
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    resourceNames: [fib, fib-alt]
    verbs: [get, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    resourceNames: [fib]
    verbs: [get, create, patch]
