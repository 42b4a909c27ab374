---
- name: Remove the workload of the run before
  ansible.builtin.import_tasks: remove_workload.yml
  when: _hpa_bench_run_dirs | length > 0

- name: Find the workload's names
  ansible.builtin.import_tasks: check_workload.yml

- name: Make the GPUs usable that the workload asks for
  ansible.builtin.include_tasks: gpus.yml
  loop: "{{ [_hpa_bench_checked.gpus] | select }}"
  loop_control:
    loop_var: _hpa_bench_gpus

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
    scale_target: "{{ _hpa_bench_run.scale_target }}"
    needs_service: false
    wait: "{{ _hpa_bench_run.job is not none }}"
    timeout: "{{ _hpa_bench_run.ready_timeout }}"
  become: false
  register: _hpa_bench_deployed

- name: Run the job that seeds or warms the workload
  scalebench.kube.job:
    kubeconfig: "{{ cluster_connection.kubeconfig }}"
    context: "{{ cluster_connection.context }}"
    use_environment: "{{ cluster_connection.use_environment }}"
    definition: "{{ _hpa_bench_job_text or omit }}"
    src: "{{ _hpa_bench_job_file or omit }}"
    namespace: "{{ _hpa_bench_checked.workload.namespace }}"
    timeout: "{{ _hpa_bench_run.ready_timeout }}"
    cleanup: on_success
  become: false
  when: _hpa_bench_run.job is not none

- name: Renew the connections to the hosts that send the load
  ansible.builtin.import_tasks: load_hosts.yml

- name: Measure, and note the record even if that fails
  block:
    - name: Wait for the baseline, send the load and record
      scalebench.kube.hpa_measure:
        kubeconfig: "{{ cluster_connection.kubeconfig }}"
        context: "{{ cluster_connection.context }}"
        use_environment: "{{ cluster_connection.use_environment }}"
        namespace: "{{ _hpa_bench_checked.workload.namespace }}"
        hpa: "{{ _hpa_bench_checked.workload.hpa }}"
        service: "{{ _hpa_bench_checked.workload.service }}"
        port: "{{ _hpa_bench_run.port }}"
        url: "{{ hpa_bench_url | default('', true) | trim }}" # The plan has these three with their secrets masked.
        path: "{{ hpa_bench_path | default('', true) | trim or _hpa_bench_run.path }}"
        headers: "{{ _hpa_bench_headers }}"
        keep_alive: "{{ _hpa_bench_run.keep_alive }}"
        validate_url_certs: "{{ _hpa_bench_run.validate_url_certs }}"
        stages: "{{ _hpa_bench_run.stages }}"
        locustfile: "{{ _hpa_bench_run.locustfile }}"
        request_timeout: "{{ _hpa_bench_run.request_timeout }}"
        load_from: "{{ _hpa_bench_run.load_from }}"
        load_workers: "{{ _hpa_bench_run.load_workers }}"
        load_image: "{{ _hpa_bench_run.load_image }}"
        load_node_selectors: "{{ _hpa_bench_run.load_node_selectors }}"
        load_hosts: "{{ _hpa_bench_load_hosts.results | default([]) | map(attribute='host') }}"
        ready_timeout: "{{ _hpa_bench_run.ready_timeout + _hpa_bench_run.start_delay + (0 if _hpa_bench_nodes is none else settle) }}"
        max_nodes: "{{ _hpa_bench_nodes + extra_nodes if settle and _hpa_bench_nodes else none }}"
        start_delay: "{{ _hpa_bench_run.start_delay }}"
        run_dir: "{{ _hpa_bench_run.run_dir }}"
        owner: "{{ _hpa_bench_run.owner }}"
        metadata: "{{ cluster_metadata | combine(_hpa_bench_run.metadata or {}) }}"
        settings: "{{ _hpa_bench_run | combine({'namespace': _hpa_bench_checked.workload.namespace}) }}"
      vars:
        settle: "{{ _hpa_bench_input.plan.settle_timeout }}"
        # A variant with more or other pods at its baseline than the first may need a node for each.
        footprint: [min_replicas, cpu_request, memory_request, node_selectors, runtime_class]
        alike: "{{ footprint | map('extract', _hpa_bench_run) == footprint | map('extract', _hpa_bench_input.plan) }}"
        extra_nodes: "{{ 0 if alike else _hpa_bench_run.min_replicas }}"
      become: false
      register: _hpa_bench_measured

  always:
    - name: Note the record, and the first run's nodes
      ansible.builtin.set_fact:
        _hpa_bench_run_dirs: "{{ _hpa_bench_run_dirs + ([_hpa_bench_run.run_dir] if _hpa_bench_measured is changed else []) }}"
        _hpa_bench_nodes: "{{ _hpa_bench_nodes or _hpa_bench_measured.nodes | default(none) }}"
