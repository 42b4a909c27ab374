---
# A workflow hands artifacts to its later jobs as extra variables. Under the role's own names they would hide its results.
- name: Leave the results as the job's artifacts
  ansible.builtin.set_stats:
    per_host: false
    aggregate: false
    data:
      scalebench_run_id: "{{ _hpa_bench_input.plan.run_id }}"
      scalebench_passed: "{{ _hpa_bench_passed }}"
      scalebench_runs: "{{ hpa_bench_summaries | length }}"
      scalebench_invalid_runs: "{{ hpa_bench_summaries | rejectattr('valid') | map(attribute='run_id') }}"
      scalebench_summary: "{{ dict(hpa_bench_summary.items() | rejectattr(0, 'in', large.summary)) }}"
      scalebench_comparison: "{{ dict(hpa_bench_comparison.items() | rejectattr(0, 'in', large.comparison)) }}"
      scalebench_left_out: "{{ large }}"
      scalebench_url: "{{ _hpa_bench_uploaded.url | default(none) if _hpa_bench_run_dirs else none }}"
      scalebench_bigquery_table: "{{ _hpa_bench_uploaded.table | default(none) if _hpa_bench_run_dirs else none }}"
  vars:
    large: # The parts that are too long for an event.
      summary: >-
        {{ hpa_bench_summary | zip(hpa_bench_summary.values() | map('to_json') | map('length'))
           | selectattr(1, 'gt', 25000) | map('first') }}
      comparison: >-
        {{ hpa_bench_comparison | zip(hpa_bench_comparison.values() | map('to_json') | map('length'))
           | selectattr(1, 'gt', 25000) | map('first') }}
