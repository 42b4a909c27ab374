---
- name: Remove what a cancelled benchmark left
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Remove what a cancelled benchmark left
      ansible.builtin.import_role:
        name: scalebench.kube.hpa_bench
        tasks_from: teardown
        rolespec_validate: false # The role's first task does that, with shorter messages.
