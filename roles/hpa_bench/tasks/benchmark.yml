---
- name: Benchmark
  block:
    - name: Forget any earlier benchmark of this play
      ansible.builtin.set_fact:
        _hpa_bench_choice: {}
        _hpa_bench_cluster: {}
        _hpa_bench_deploy: {}
        _hpa_bench_failure: {}
        _hpa_bench_upload: {}

    - name: Check that the cluster can be had
      scalebench.kube._step: {name: reserve_cluster}
      register: _hpa_bench_reservation

    - name: Start the cluster
      scalebench.kube._step: {name: start_cluster}
      vars: {ansible_become: true, ansible_become_user: root} # Only a local cluster makes use of it.
      register: _hpa_bench_cluster

    # The default is for the imports in those files. Ansible resolves them without any host's variables.
    - name: Measure each run
      ansible.builtin.include_tasks: "{{ 'tuning_run.yml' if _hpa_bench_plan.is_tuning | default(false) else 'run.yml' }}"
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
