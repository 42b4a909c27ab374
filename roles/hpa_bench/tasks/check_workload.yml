---
- name: Check the workload
  scalebench.kube.hpa_workload:
    state: checked
    definition: "{{ _hpa_bench_definition }}"
    files: "{{ _hpa_bench_files }}"
    namespace: "{{ _hpa_bench_run.namespace }}"
    scale_target: "{{ _hpa_bench_run.scale_target }}"
    needs_service: "{{ _hpa_bench_run.url is none }}"
    service: "{{ _hpa_bench_run.service }}"
    port: "{{ _hpa_bench_run.port }}"
    job: "{{ _hpa_bench_job_text }}"
    job_file: "{{ _hpa_bench_job_file }}"
  become: false
  register: _hpa_bench_checked
