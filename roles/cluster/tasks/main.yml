---
- name: Forget any earlier cluster of this play
  ansible.builtin.set_fact:
    cluster_connection: {}
    cluster_created: false
    cluster_lifecycle: []
    cluster_gpus: []
  when: cluster_state == 'present'

- name: Use the provider {{ cluster_provider }}
  ansible.builtin.include_tasks: "{{ 'google_' ~ cluster_state if cluster_provider in ['gke', 'autopilot'] else cluster_provider }}.yml"
