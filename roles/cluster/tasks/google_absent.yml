---
- name: Delete the load balancers, the cluster and its disks
  scalebench.kube.gke_teardown:
    project: "{{ cluster_project }}"
    location: "{{ cluster_location }}"
    run_id: "{{ cluster_run_id }}"
    owner: "{{ cluster_owner }}"
    cluster: "{{ _cluster_name }}"
    kubeconfig: "{{ cluster_kubeconfig or omit }}"
    remove: [clusters]
  module_defaults:
    scalebench.kube.gke_teardown: "{{ cluster_google_credentials }}"
  become: false
  register: _cluster_removed

- name: Note how long the removal took
  ansible.builtin.set_fact:
    cluster_connection: {}
    cluster_lifecycle: "{{ cluster_lifecycle | default([]) + ([time] if _cluster_removed.delete_seconds is not none else []) }}"
  vars:
    time: {resource: ContainerCluster, phase: delete, seconds: "{{ _cluster_removed.delete_seconds }}"}
  when: not ansible_check_mode
