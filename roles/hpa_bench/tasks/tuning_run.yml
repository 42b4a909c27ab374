---
- name: Measure, unless the answer needs no further run
  ansible.builtin.include_tasks: run.yml
  when: _hpa_bench_run == 0 or _hpa_bench_run < _hpa_bench_choice.planned | length

- name: Fit a model, search for better settings, and choose the next run
  scalebench.kube._step: {name: choose_next_run}
  register: _hpa_bench_choice
