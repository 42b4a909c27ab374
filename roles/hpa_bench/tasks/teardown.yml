---
- name: Check the settings
  scalebench.kube.hpa_plan:
    teardown: true
  register: _hpa_bench_input

- name: Remove the namespace from an existing cluster
  when: _hpa_bench_input.plan.provider == 'existing'
  block:
    - name: Find the namespace's name
      ansible.builtin.import_tasks: check_workload.yml

    - name: Remove the workload
      scalebench.kube.hpa_workload:
        kubeconfig: "{{ hpa_bench_kubeconfig | default('') }}"
        context: "{{ _hpa_bench_input.plan.context }}"
        state: absent
        run_id: "{{ _hpa_bench_input.plan.run_id }}"
        owner: "{{ _hpa_bench_input.plan.owner }}"
        namespace: "{{ _hpa_bench_input.plan.namespace if _hpa_bench_input.plan.run_id else _hpa_bench_checked.workload.namespace }}"
      become: false

- name: Remove the cluster
  ansible.builtin.import_tasks: cluster.yml
  vars:
    _hpa_bench_cluster_state: absent
  when: _hpa_bench_input.plan.google is none

- name: Remove what runs left on Google Cloud
  scalebench.kube.gke_teardown:
    project: "{{ _hpa_bench_input.plan.project }}"
    location: "{{ _hpa_bench_input.plan.google.region }}"
    run_id: "{{ _hpa_bench_input.plan.run_id }}"
    owner: "{{ _hpa_bench_input.plan.owner }}"
    cluster: "{{ _hpa_bench_input.plan.cluster_name }}"
    warn_of_others: true
  module_defaults:
    scalebench.kube.gke_teardown: "{{ _hpa_bench_google }}"
  become: false
  when: _hpa_bench_input.plan.google is not none
