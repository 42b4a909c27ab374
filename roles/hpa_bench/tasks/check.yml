---
- name: Check the workload
  ansible.builtin.import_tasks: check_workload.yml

- name: Check the locustfile
  scalebench.kube.hpa_generator:
    stages: "{{ _hpa_bench_run.stages }}"
    locustfile: "{{ _hpa_bench_run.locustfile }}"
  become: false
  when: _hpa_bench_run.locustfile is not none
