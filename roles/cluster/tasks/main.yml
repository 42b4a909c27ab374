---
- name: Forget any earlier cluster of this play
  ansible.builtin.set_fact:
    cluster_connection: {}
    cluster_created: false
    cluster_lifecycle: []
  when: cluster_state == 'present'

- name: Use the provider {{ cluster_provider }}
  ansible.builtin.include_tasks: "{{ cluster_provider }}.yml"
