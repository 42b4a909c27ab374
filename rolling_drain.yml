---
- name: Drain nodes in turn, work on each, and uncordon it
  ansible.builtin.import_playbook: scalebench.kube.rolling_drain
