---
- name: Remove the cluster
  ansible.builtin.import_playbook: scalebench.kube.teardown

- name: Remove the results
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the run's folder
      ansible.builtin.file:
        path: "{{ hpa_bench_results_dir }}/{{ hpa_bench_run_id }}"
        state: absent
