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

- name: Benchmark
  when: not ansible_check_mode
  block:
    - name: Forget any earlier benchmark of this play
      ansible.builtin.set_fact:
        _hpa_bench_cluster: {}
        _hpa_bench_deploy: {}
        _hpa_bench_failure: {}

    - name: Check that the cluster can be had
      scalebench.kube._step: {name: reserve_cluster}
      register: _hpa_bench_reservation

    - name: Start the cluster
      scalebench.kube._step: {name: start_cluster}
      vars: {ansible_become: true, ansible_become_user: root} # Only a local cluster makes use of it.
      register: _hpa_bench_cluster

    - name: Measure each run
      ansible.builtin.include_tasks: run.yml
      loop: "{{ _hpa_bench_plan.pending }}"
      loop_control:
        loop_var: _hpa_bench_run
        label: "{{ _hpa_bench_plan.runs[_hpa_bench_run] }}"

  rescue:
    - name: Keep the failure for the verdict
      ansible.builtin.set_fact:
        _hpa_bench_failure: "{{ ansible_failed_result }}"

  always:
    - name: Clean up, and give the results
      ansible.builtin.import_tasks: finish.yml
