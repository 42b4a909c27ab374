---
- name: Drain each node in turn, run tasks on its host, and uncordon it
  ansible.builtin.import_playbook: scalebench.kube.rolling_drain
