---
- name: Benchmark a Horizontal Pod Autoscaler
  ansible.builtin.import_playbook: scalebench.kube.hpa_bench
