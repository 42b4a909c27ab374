---
# AWX calls a workflow successful if each failed job has a successor, as the benchmark has in its teardown.
- name: Fail the workflow
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Fail the workflow
      ansible.builtin.fail:
        msg: The benchmark failed or was cancelled. Its own job says why.
