---
- name: Start to build the image
  ansible.builtin.include_tasks: image_start.yml
  when: _hpa_bench_builds and _hpa_bench_cluster_state == 'present'

- name: Make the cluster {{ _hpa_bench_cluster_state }}
  ansible.builtin.include_role:
    name: scalebench.kube.cluster
    rolespec_validate: false # hpa_plan has checked these values.
  vars:
    cluster_state: "{{ _hpa_bench_cluster_state }}"
    cluster_provider: "{{ _hpa_bench_input.plan.provider }}"
    cluster_name: "{{ _hpa_bench_input.plan.google.name | default(_hpa_bench_input.plan.cluster_name or '') }}"
    cluster_kubeconfig: "{{ hpa_bench_kubeconfig | default('') }}"
    cluster_context: "{{ _hpa_bench_input.plan.context or '' }}"
    cluster_local_nodes: "{{ _hpa_bench_input.plan.local_nodes }}"
    cluster_local_images: "{{ _hpa_bench_input.plan.local_images }}"
    cluster_local_route_out: "{{ _hpa_bench_input.plan.local_route_out }}"
    cluster_local_cache_dir: "{{ _hpa_bench_input.plan.local_cache_dir }}"
    cluster_local_sync_period: "{{ _hpa_bench_input.plan.local_sync_period }}"
    cluster_local_metrics_resolution: "{{ _hpa_bench_input.plan.local_metrics_resolution }}"
    cluster_load_workers: "{{ _hpa_bench_input.plan.load_pool }}"
    cluster_project: "{{ _hpa_bench_input.plan.project or '' }}"
    cluster_location: "{{ _hpa_bench_input.plan.google.location | default('') }}"
    cluster_gke_options: "{{ _hpa_bench_input.plan.google.options | default({}) }}"
    cluster_google_credentials: "{{ _hpa_bench_google }}"
    cluster_run_id: "{{ _hpa_bench_input.plan.google.labels['scalebench-run'] | default('') }}"
    cluster_owner: "{{ _hpa_bench_input.plan.google.labels['scalebench-owner'] | default('') }}"
    cluster_dns_timeout: "{{ [_hpa_bench_input.plan.ready_timeout, 120 if cluster_provider == 'autopilot' else 86400] | min }}"

- name: Wait for the image
  ansible.builtin.include_tasks: image_wait.yml
  when: _hpa_bench_builds and _hpa_bench_cluster_state == 'present'
