---
- name: Reach the hosts that send the load
  scalebench.kube.hpa_load_host:
  delegate_to: "{{ item }}"
  connection: ssh # Unless the host names its own. The play's is local.
  become: false
  loop: "{{ _hpa_bench_input.plan.load_hosts }}"
  register: _hpa_bench_load_hosts
