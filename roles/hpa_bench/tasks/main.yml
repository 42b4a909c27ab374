---
- name: Check the settings
  scalebench.kube.hpa_plan:
  register: _hpa_bench_input

- name: Check the workload
  ansible.builtin.import_tasks: check_workload.yml

- name: Check the locustfile
  scalebench.kube.hpa_generator:
    stages: "{{ _hpa_bench_input.plan.stages }}"
    locustfile: "{{ _hpa_bench_input.plan.locustfile }}"
  become: false
  when: _hpa_bench_input.plan.locustfile is not none

- name: Run the benchmark
  ansible.builtin.import_tasks: run.yml
  when: not ansible_check_mode

- name: Fail an invalid run
  ansible.builtin.fail:
    msg: "The run is invalid. {{ hpa_bench_summary.invalid_reasons | join(' ') }} Its data is in {{ _hpa_bench_input.plan.run_dir }}."
  when: not ansible_check_mode and not hpa_bench_summary.valid
