---
- name: Make the GPUs usable
  ansible.builtin.include_role:
    name: scalebench.kube.gpu
    rolespec_validate: false # Its modules check their options.
  vars:
    ansible_become: false
    _gpu_connection: "{{ _hpa_bench_cluster.cluster.connection }}"
    _gpu_state: present
  loop: "{{ _hpa_bench_cluster.cluster.gpus + _hpa_bench_checks.gpus[_hpa_bench_run] }}"
  loop_control:
    loop_var: _gpu_demand

- name: Deploy the workload in place of any earlier run's, and run any job
  scalebench.kube._step: {name: deploy}
  register: _hpa_bench_deploy

- name: Renew the connections to the hosts that send the load
  ansible.builtin.import_tasks: load_hosts.yml

- name: Wait for the steady state, send the load and record
  scalebench.kube._step: {name: measure}
