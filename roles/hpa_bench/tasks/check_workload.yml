---
- name: Check the workload
  scalebench.kube.hpa_workload:
    state: checked
    definition: "{{ _hpa_bench_definition }}"
    files: "{{ _hpa_bench_files }}"
    namespace: "{{ _hpa_bench_input.plan.namespace }}"
    scale_target: "{{ _hpa_bench_input.plan.scale_target }}"
    needs_service: "{{ _hpa_bench_input.plan.url is none }}"
    service: "{{ _hpa_bench_input.plan.service }}"
    port: "{{ _hpa_bench_input.plan.port }}"
  become: false
  register: _hpa_bench_checked
