---
- name: Look for the pods
  scalebench.kube.evict:
    namespace: default
    label_selectors: [app=web]
  check_mode: true
  delegate_to: localhost
  register: found

- name: All three are on the other node
  ansible.builtin.assert:
    that: found.pods | rejectattr('node', 'eq', rolling_drain_node) | length == found.pods | length == 3
