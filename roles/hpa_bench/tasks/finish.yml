---
- name: Clean up, and report even if that fails
  block:
    - name: Forget the background job
      ansible.builtin.async_status:
        jid: "{{ _hpa_bench_generator.ansible_job_id }}"
        mode: cleanup
      vars:
        ansible_async_dir: "{{ _hpa_bench_generator.results_file | default('~/.ansible_async/') | dirname }}"
      become: false
      failed_when: false

    - name: Remove the workload
      ansible.builtin.import_tasks: remove_workload.yml
      when: _hpa_bench_deployed is not skipped and not _hpa_bench_removes_cluster

    - name: Remove the cluster
      ansible.builtin.import_tasks: cluster.yml
      vars:
        _hpa_bench_cluster_state: absent
      when: _hpa_bench_removes_cluster

    - name: Say where the cluster is
      ansible.builtin.debug:
        msg: The local cluster is still up, with the kubeconfig {{ cluster_connection.kubeconfig }}. teardown.yml removes it.
      when: _hpa_bench_input.plan.provider == 'local' and cluster_connection | default({}) != {}

    - name: Say that the cluster costs money
      ansible.builtin.debug:
        msg: The cluster {{ _hpa_bench_input.plan.google.name }} is still there, and costs money. teardown.yml removes it.
      when: _hpa_bench_input.plan.google is not none and not _hpa_bench_removes_cluster and (cluster_created or cluster_connection | default({}) != {})

  always:
    - name: Write the report, the samples and the summary
      scalebench.kube.hpa_report:
        run_dir: "{{ item }}"
        lifecycle: "{{ cluster_lifecycle if item == _hpa_bench_run_dirs[0] else [] }}"
        full_samples: "{{ _hpa_bench_input.plan.full_samples }}"
        collapse_labels: "{{ _hpa_bench_input.plan.collapse_labels }}"
      become: false
      loop: "{{ _hpa_bench_run_dirs }}"
      register: _hpa_bench_reports

    - name: Register the results
      ansible.builtin.set_fact:
        hpa_bench_summary: "{{ _hpa_bench_reports.results[-1].summary }}"
        hpa_bench_summaries: "{{ _hpa_bench_reports.results | map(attribute='summary') }}"
        hpa_bench_samples: "{{ _hpa_bench_reports.results | map(attribute='samples') | flatten(1) }}"
      no_log: true # They can be larger than an event may be.
      when: _hpa_bench_run_dirs | length > 0
