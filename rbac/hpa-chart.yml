---
# For deploying a chart or your own manifests. Bind it in addition to scalebench-hpa-bench.
# These are the kinds and names of examples/chart. Put in those that `helm template bench CHART` shows for yours.
# A hook's Job needs the same verbs as the Deployment.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-hpa-chart
rules:
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts, services]
    resourceNames: [bench-shop]
    verbs: [get, create, patch]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [bench-shop]
    verbs: [get, list, watch, create, patch]
  # A series that keeps the pods replaces the HPA by one with the other name.
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    resourceNames: [bench-shop, bench-shop-alt]
    verbs: [get, create, patch, delete]
