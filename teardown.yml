---
- name: Remove what a cancelled benchmark left
  ansible.builtin.import_playbook: scalebench.kube.teardown
