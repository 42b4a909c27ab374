---
- name: "{{ 'Check the bucket and the table' if _hpa_bench_upload_state == 'checked' else 'Upload the results' }}"
  scalebench.kube.hpa_upload:
    state: "{{ _hpa_bench_upload_state }}"
    run_dir: "{{ _hpa_bench_input.plan.run_dir }}"
    bucket: "{{ _hpa_bench_input.plan.bucket }}"
    bigquery_table: "{{ _hpa_bench_input.plan.bigquery_table }}"
    project: "{{ _hpa_bench_input.plan.project }}"
    timeout: "{{ 120 if _hpa_bench_upload_state == 'checked' else omit }}"
  module_defaults:
    scalebench.kube.hpa_upload: "{{ _hpa_bench_google }}"
  become: false
  register: _hpa_bench_uploaded
