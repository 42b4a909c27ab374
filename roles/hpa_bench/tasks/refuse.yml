---
- name: Keep the failure
  ansible.builtin.set_fact:
    _hpa_bench_failure: "{{ ansible_failed_result }}"

- name: Write the failure down for scripts
  scalebench.kube._step: {name: refuse}
  register: _hpa_bench_refusal

- name: Leave the job's artifacts
  ansible.builtin.set_stats:
    data: "{{ _hpa_bench_refusal.artifacts }}"
    per_host: false
    aggregate: false

- name: Give the verdict
  ansible.builtin.fail:
    msg: "{{ _hpa_bench_refusal.text }}"
