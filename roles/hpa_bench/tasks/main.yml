---
# The steps are in plugins/module_utils/_bench/steps. Each finds what it needs in the earlier ones' registered results.
- name: Check
  block:
    - name: Read the settings
      scalebench.kube._step: {name: read_settings}
      register: _hpa_bench_plan

    - name: Check the workload, the load generator and the places for the results
      scalebench.kube._step: {name: check_inputs}
      register: _hpa_bench_checks

    - name: Check the hosts that send the load
      ansible.builtin.import_tasks: load_hosts.yml

  rescue:
    - name: End without a benchmark
      ansible.builtin.import_tasks: refuse.yml

- name: Benchmark, unless in check mode
  ansible.builtin.include_tasks: benchmark.yml
  when: not ansible_check_mode
