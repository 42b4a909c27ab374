---
- name: Forget any earlier run of this play # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    cluster_created: false
    hpa_bench_summary: {}
    hpa_bench_samples: []
    _hpa_bench_deployed: {skipped: true}
    _hpa_bench_measured: {changed: false}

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

    - name: Deploy the workload
      scalebench.kube.hpa_workload:
        kubeconfig: "{{ cluster_connection.kubeconfig }}"
        context: "{{ cluster_connection.context }}"
        use_environment: "{{ cluster_connection.use_environment }}"
        run_id: "{{ _hpa_bench_input.plan.run_id }}"
        owner: "{{ _hpa_bench_input.plan.owner }}"
        definition: "{{ _hpa_bench_definition }}"
        files: "{{ _hpa_bench_files }}"
        namespace: "{{ _hpa_bench_checked.workload.namespace }}"
        scale_target: "{{ _hpa_bench_input.plan.scale_target }}"
        needs_service: false
      become: false
      register: _hpa_bench_deployed

    - name: Wait for the load generator
      ansible.builtin.async_status:
        jid: "{{ _hpa_bench_generator.ansible_job_id }}"
      become: false
      register: _hpa_bench_generator_job
      until: _hpa_bench_generator_job is finished
      retries: 120
      delay: 1

    - name: Wait for the baseline, send the load and record
      scalebench.kube.hpa_measure:
        kubeconfig: "{{ cluster_connection.kubeconfig }}"
        context: "{{ cluster_connection.context }}"
        use_environment: "{{ cluster_connection.use_environment }}"
        namespace: "{{ _hpa_bench_checked.workload.namespace }}"
        hpa: "{{ _hpa_bench_checked.workload.hpa }}"
        service: "{{ _hpa_bench_checked.workload.service }}"
        port: "{{ _hpa_bench_input.plan.port }}"
        url: "{{ hpa_bench_url | default('', true) }}" # The plan has these three with their secrets masked.
        path: "{{ hpa_bench_path | default(_hpa_bench_input.plan.path, true) }}"
        headers: "{{ hpa_bench_headers | default({}, true) }}"
        keep_alive: "{{ _hpa_bench_input.plan.keep_alive }}"
        validate_url_certs: "{{ _hpa_bench_input.plan.validate_url_certs }}"
        stages: "{{ _hpa_bench_input.plan.stages }}"
        locustfile: "{{ _hpa_bench_input.plan.locustfile }}"
        request_timeout: "{{ _hpa_bench_input.plan.request_timeout }}"
        ready_timeout: "{{ _hpa_bench_input.plan.ready_timeout }}"
        run_dir: "{{ _hpa_bench_input.plan.run_dir }}"
        owner: "{{ _hpa_bench_input.plan.owner }}"
        metadata: "{{ cluster_metadata | combine(_hpa_bench_input.plan.metadata or {}) }}"
        settings: "{{ _hpa_bench_input.plan | combine({'namespace': _hpa_bench_checked.workload.namespace}) }}"
      become: false
      register: _hpa_bench_measured

  always:
    - name: Clean up and report, and remove the image even if that fails
      block:
        - name: Clean up and report
          ansible.builtin.import_tasks: finish.yml

      always:
        - name: Remove the image
          ansible.builtin.include_tasks: image_remove.yml
          when: _hpa_bench_builds
