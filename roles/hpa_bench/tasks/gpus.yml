---
- name: Install what the GPUs need, and wait for them
  ansible.builtin.include_role:
    name: scalebench.kube.gpu
    rolespec_validate: false # Its modules check their options.
    apply:
      become: false
  vars:
    gpu_connection: "{{ cluster_connection }}"
    gpu_resource: "{{ _hpa_bench_gpus.resource }}"
    gpu_node_selectors: "{{ _hpa_bench_gpus.node_selectors }}"
    gpu_min_gpus: "{{ _hpa_bench_gpus.count | default(1) }}"
    gpu_placeholder_tolerations: "{{ _hpa_bench_gpus.tolerations | default([]) }}"
