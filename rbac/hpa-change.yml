---
# For sweeping the settings of a deployed HPA, and putting them back. Bind it in addition to scalebench-hpa-measure,
# in the HPA's namespace. To allow only one HPA, add its name as resourceNames.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-hpa-change
rules:
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [patch]
