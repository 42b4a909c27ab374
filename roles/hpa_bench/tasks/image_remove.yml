---
- name: Delete the run's build, bucket and repository
  scalebench.kube.gke_teardown:
    project: "{{ _hpa_bench_input.plan.project }}"
    location: "{{ _hpa_bench_input.plan.google.region }}"
    run_id: "{{ _hpa_bench_input.plan.google.labels['scalebench-run'] }}"
    owner: "{{ _hpa_bench_input.plan.owner }}"
    cluster: "{{ _hpa_bench_input.plan.google.name }}"
    remove: [images]
  module_defaults:
    scalebench.kube.gke_teardown: "{{ _hpa_bench_google }}"
  become: false
