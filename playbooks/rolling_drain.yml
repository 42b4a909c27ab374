---
- name: Find the nodes
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Find the nodes
      ansible.builtin.import_role:
        name: scalebench.kube.rolling_drain
        tasks_from: find

- name: Drain a node, work on it, and uncordon it
  hosts: "{{ rolling_drain_hosts | default('rolling_drain_found', true) }}"
  serial: "{{ rolling_drain_serial | default(1, true) }}"
  any_errors_fatal: true
  gather_facts: false
  tasks:
    - name: Drain a node, work on it, and uncordon it
      ansible.builtin.import_role:
        name: scalebench.kube.rolling_drain
