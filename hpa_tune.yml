---
- name: Recommend settings for a Horizontal Pod Autoscaler
  ansible.builtin.import_playbook: scalebench.kube.hpa_tune
