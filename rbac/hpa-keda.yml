---
# For measuring a ScaledObject. It is read-only. Bind it in addition to scalebench-hpa-measure.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-hpa-keda
rules:
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [get, list, watch]
