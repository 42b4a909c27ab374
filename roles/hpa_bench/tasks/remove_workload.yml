---
- name: Remove the workload
  scalebench.kube.hpa_workload:
    kubeconfig: "{{ cluster_connection.kubeconfig }}"
    context: "{{ cluster_connection.context }}"
    use_environment: "{{ cluster_connection.use_environment }}"
    state: absent
    run_id: "{{ _hpa_bench_input.plan.run_id }}"
    namespace: "{{ _hpa_bench_checked.workload.namespace }}"
  become: false
