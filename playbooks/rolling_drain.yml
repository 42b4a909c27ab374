---
- name: Find the nodes
  hosts: localhost:all # With localhost alone, a --limit would skip this play.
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

- name: Drain a node, run tasks on its host, and uncordon it
  hosts: "{{ rolling_drain_hosts | default('rolling_drain_found', true) }}"
  serial: "{{ rolling_drain_serial | default(1, true) }}"
  any_errors_fatal: true
  gather_facts: false
  tasks:
    - name: Maintain the node, and end with a summary
      block:
        - name: Drain a node, run tasks on its host, and uncordon it
          ansible.builtin.import_role:
            name: scalebench.kube.rolling_drain
      always:
        - name: Summarize the rolling drain
          ansible.builtin.import_role:
            name: scalebench.kube.rolling_drain
            tasks_from: summary
