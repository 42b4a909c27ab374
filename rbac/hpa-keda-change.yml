---
# For sweeping the settings of a deployed ScaledObject, and putting them back. Bind it in its namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-hpa-keda-change
rules:
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [patch]
