---
- name: Compare, and register the result even if a threshold is missed
  block:
    - name: Compare the runs, and hold them against the thresholds
      scalebench.kube.hpa_compare:
        runs: ["{{ _hpa_bench_input.plan.run_dir }}"]
        baseline: "{{ _hpa_bench_input.plan.baseline or omit }}"
        thresholds: "{{ _hpa_bench_input.plan.thresholds or omit }}"
      module_defaults:
        scalebench.kube.hpa_compare: "{{ _hpa_bench_input.plan.judged_by }}"
      become: false
      register: _hpa_bench_compared

  always:
    - name: Register the comparison
      ansible.builtin.set_fact:
        hpa_bench_comparison: "{{ _hpa_bench_compared.comparison | default({}) }}"
      no_log: true # It can be larger than an event may be.
