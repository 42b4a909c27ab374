---
# For hpa_bench.yml and teardown.yml. Kubernetes aggregates into it the rules of hpa-workload.yml and hpa-measure.yml.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: scalebench-hpa-bench
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        scalebench.io/aggregate-to-hpa-bench: "true"
