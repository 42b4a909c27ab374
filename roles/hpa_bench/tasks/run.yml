---
- name: Forget any earlier run of this play # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    cluster_created: false
    hpa_bench_summary: {}
    hpa_bench_summaries: []
    hpa_bench_samples: []
    hpa_bench_comparison: {}
    _hpa_bench_deployed: {skipped: true}
    _hpa_bench_passed: false
    _hpa_bench_owns_repository: false
    _hpa_bench_run_dirs: []
    _hpa_bench_nodes: null

- name: Benchmark, and clean up whatever happens
  block:
    - name: Prepare the load generator, in the background
      scalebench.kube.hpa_generator:
        stages: "{{ _hpa_bench_input.plan.stages }}"
        locustfile: "{{ _hpa_bench_input.plan.locustfile }}"
        request_timeout: "{{ _hpa_bench_input.plan.request_timeout }}"
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
      become: false
      async: 120
      poll: 0
      changed_when: false
      register: _hpa_bench_generator

    - name: Prepare the cluster
      ansible.builtin.import_tasks: cluster.yml
      vars:
        _hpa_bench_cluster_state: present

    - name: Wait for the load generator
      ansible.builtin.async_status:
        jid: "{{ _hpa_bench_generator.ansible_job_id }}"
      vars: # Ansible would look in the account's home, and the job is under $HOME. In a container the two may differ.
        ansible_async_dir: "{{ _hpa_bench_generator.results_file | dirname }}"
      become: false
      register: _hpa_bench_generator_job
      until: _hpa_bench_generator_job is finished
      retries: 120
      delay: 1

    - name: Make the GPUs of the cluster's pools usable
      ansible.builtin.include_tasks: gpus.yml
      loop: "{{ cluster_gpus }}"
      loop_control:
        loop_var: _hpa_bench_gpus

    - name: Measure each run
      ansible.builtin.include_tasks: measure.yml
      loop: "{{ range(_hpa_bench_input.plan.runs | length) | list }}"
      loop_control:
        loop_var: _hpa_bench_number
        label: "{{ _hpa_bench_run.run_id }} {{ _hpa_bench_run.variant or '' }}"

  always:
    - name: Clean up and report, and remove the image even if that fails
      block:
        - name: Clean up and report
          ansible.builtin.import_tasks: finish.yml

      always:
        - name: Remove the image
          ansible.builtin.include_tasks: image_remove.yml
          when: _hpa_bench_owns_repository
