---
- name: Benchmark the current settings, and those that a search recommends
  ansible.builtin.import_tasks: main.yml
  vars:
    _hpa_bench_is_tuning: true
