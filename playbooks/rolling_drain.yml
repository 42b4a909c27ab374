---
- name: Find the nodes
  hosts: localhost:all # A --limit leaves localhost out, and the play must run all the same.
  gather_facts: false
  tasks:
    - name: Find the nodes
      ansible.builtin.import_role:
        name: scalebench.kube.rolling_drain
        tasks_from: find
      run_once: true # noqa: run-once[task]
      delegate_to: localhost
      vars:
        ansible_connection: local
        ansible_become: false

- name: Drain a node, work on it, and uncordon it
  hosts: "{{ rolling_drain_hosts | default('rolling_drain_found', true) }}"
  serial: "{{ rolling_drain_serial | default(1, true) }}"
  any_errors_fatal: true
  gather_facts: false
  tasks:
    - name: Drain a node, work on it, and uncordon it
      ansible.builtin.import_role:
        name: scalebench.kube.rolling_drain
