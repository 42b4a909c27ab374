---
- name: Roll over both nodes, which brings the pods back to the first
  ansible.builtin.import_playbook: scalebench.kube.rolling_drain
  vars:
    rolling_drain_node_selectors: [kubernetes.io/os=linux]
    rolling_drain_tasks: "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_DIRECTORY') }}/tasks/while_empty.yml"
    rolling_drain_options: {wait_for_replacements: true, timeout: 120}
