---
- name: Benchmark
  ansible.builtin.import_playbook: scalebench.kube.hpa_bench

- name: Check what the role registered
  hosts: localhost
  gather_facts: false
  tasks:
    - name: The HPA went up and came down, and a new pod served
      vars:
        up: "{{ hpa_bench_summary.steps[0] }}"
        down: "{{ hpa_bench_summary.steps[1] }}"
      ansible.builtin.assert:
        that:
          - hpa_bench_summary.valid
          - hpa_bench_summary.replicas.start == 1
          - hpa_bench_summary.replicas.peak > hpa_bench_summary.replicas.end
          - 0 < up.decision_s < up.first_ready_s
          - up.decision_s < up.first_served_s
          - down.decision_s > 0

    - name: The phases add up, the eviction is counted, and supply is held against a measured demand
      vars:
        up: "{{ hpa_bench_summary.steps[0] }}"
      ansible.builtin.assert:
        that:
          - (up.phases.values() | sum - up.first_served_s) | abs < 0.01
          - hpa_bench_summary.disruptions[0].pods_evicted == 1
          - hpa_bench_summary.capacity.source == 'measured'
          - hpa_bench_summary.elasticity.timeshare_under > 0
          - "'at_max_replicas' in hpa_bench_summary.findings | map(attribute='kind')"

    - name: The headline samples are registered, and not the series
      vars:
        metrics: "{{ hpa_bench_samples | map(attribute='metric') }}"
      ansible.builtin.assert:
        that:
          - "['Time to Create', 'Time to Ready', 'Time to Delete', 'locust_overall/95p'] is subset(metrics)"
          - "'locust/95p' not in metrics"
