---
- name: Reach the hosts that send the load
  scalebench.kube.hpa_load_host:
  delegate_to: "{{ _hpa_bench_host }}"
  connection: ssh # Unless the host names its own. The play's is local.
  loop: "{{ _hpa_bench_plan.load_hosts }}"
  loop_control:
    loop_var: _hpa_bench_host
  register: _hpa_bench_load_hosts
