---
- name: Recommend settings for a Horizontal Pod Autoscaler
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Recommend settings for a Horizontal Pod Autoscaler
      ansible.builtin.import_role:
        name: scalebench.kube.hpa_bench
        tasks_from: tune
        rolespec_validate: false # The role's first task does that, with shorter messages.
