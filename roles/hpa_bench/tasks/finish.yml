---
# No failure here keeps the later steps from their work. The verdict fails for it.
- name: Remove what the run created
  scalebench.kube._step: {name: clean_up}
  vars: {ansible_become: true, ansible_become_user: root} # Only a local cluster makes use of it.
  register: _hpa_bench_cleanup
  ignore_errors: true

- name: Write the report, the samples and the summary
  scalebench.kube._step: {name: report}
  register: _hpa_bench_report
  ignore_errors: true

- name: Compare the runs, and hold them against any thresholds
  scalebench.kube._step: {name: compare}
  register: _hpa_bench_comparison
  ignore_errors: true

- name: Upload the results to any bucket or table
  scalebench.kube._step: {name: upload}
  register: _hpa_bench_upload
  ignore_errors: true

- name: Register the results
  ansible.builtin.set_fact:
    hpa_bench_summary: "{{ _hpa_bench_report.summary | default({}) }}"
    hpa_bench_summaries: "{{ _hpa_bench_report.summaries | default([]) }}"
    hpa_bench_samples: "{{ _hpa_bench_report.samples | default([]) }}"
    hpa_bench_comparison: "{{ _hpa_bench_comparison.comparison | default({}) }}"
    hpa_bench_answer: "{{ _hpa_bench_choice.answer | default({}) }}"
    hpa_bench_built_image: "{{ _hpa_bench_cluster.cluster.built_image | default('') }}"
  no_log: true # They can be larger than an event of AWX may be.

- name: Set the cluster's facts
  ansible.builtin.import_role:
    name: scalebench.kube.cluster
    tasks_from: facts
    rolespec_validate: false
  vars:
    _cluster_facts: "{{ _hpa_bench_cluster.cluster | default({}) | combine(_hpa_bench_cleanup.cluster | default({})) }}"

- name: Gather the job's artifacts
  scalebench.kube._step: {name: artifacts}
  register: _hpa_bench_artifacts

- name: Leave the job's artifacts
  ansible.builtin.set_stats:
    data: "{{ _hpa_bench_artifacts.artifacts }}"
    per_host: false
    aggregate: false

- name: Give the verdict
  scalebench.kube._step: {name: verdict}
