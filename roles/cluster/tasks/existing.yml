---
- name: Point to the existing cluster
  ansible.builtin.set_fact:
    cluster_connection:
      kubeconfig: "{{ cluster_kubeconfig }}"
      context: "{{ cluster_context }}"
      use_environment: true
    cluster_python_image: python:3.12-slim
    cluster_metadata:
      container_cluster_cloud: existing
      container_cluster_name: "{{ cluster_name or cluster_context }}"
  no_log: true # The kubeconfig may be given as a dictionary, with its keys.
  when: cluster_state == 'present'
