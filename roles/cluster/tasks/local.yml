---
- name: Make the local cluster {{ cluster_state }}
  scalebench.kube.local_cluster:
    state: "{{ cluster_state }}"
    name: "{{ cluster_name or 'scalebench' }}"
    nodes: "{{ cluster_local_nodes | default(omit, true) }}"
    images: "{{ cluster_local_images | default(omit, true) }}"
    route_out: "{{ cluster_local_route_out | default(omit, true) }}"
    cache_dir: "{{ cluster_local_cache_dir | default(omit, true) }}"
    hpa_sync_period: "{{ cluster_local_sync_period | default(omit, true) }}"
    metrics_resolution: "{{ cluster_local_metrics_resolution | default(omit, true) }}"
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  become: "{{ _cluster_needs_sudo }}"
  environment: "{{ _cluster_root_environment if _cluster_needs_sudo else {} }}"
  register: _cluster_local

- name: Point to the local cluster
  ansible.builtin.set_fact:
    cluster_connection:
      kubeconfig: "{{ _cluster_local.kubeconfig }}"
      context: ""
      use_environment: false
    cluster_created: "{{ _cluster_local.created }}"
    cluster_python_image: "{{ _cluster_local.workload_image }}"
    cluster_metadata:
      container_cluster_cloud: local
      container_cluster_name: "{{ cluster_name or 'scalebench' }}"
      container_cluster_min_size: "{{ _cluster_local.nodes | length }}"
      container_cluster_max_size: "{{ _cluster_local.nodes | length }}"
    cluster_lifecycle: "{{ times if _cluster_local.created else [] }}"
  vars:
    times:
      - {resource: ContainerCluster, phase: create, seconds: "{{ _cluster_local.create_seconds }}"}
      - {resource: ContainerCluster, phase: ready, seconds: "{{ _cluster_local.ready_seconds }}"}
  when: cluster_state == 'present' and not ansible_check_mode

- name: Note how long the removal took
  ansible.builtin.set_fact:
    cluster_connection: {}
    cluster_lifecycle: "{{ cluster_lifecycle | default([]) + ([time] if _cluster_local is changed else []) }}"
  vars:
    time: {resource: ContainerCluster, phase: delete, seconds: "{{ _cluster_local.delete_seconds }}"}
  when: cluster_state == 'absent' and not ansible_check_mode
