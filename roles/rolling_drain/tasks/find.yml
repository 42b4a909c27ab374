---
- name: Check the settings
  ansible.builtin.import_tasks: check.yml

- name: Check that exactly one setting selects the nodes
  vars:
    _rolling_drain_selections:
      - "{{ rolling_drain_hosts | default('') }}"
      - "{{ _rolling_drain_nodes }}"
      - "{{ rolling_drain_node_selectors | default('') }}"
  ansible.builtin.assert:
    that:
      - _rolling_drain_selections | select | length == 1
      - rolling_drain_hosts | default('') is falsy or query('ansible.builtin.inventory_hostnames', rolling_drain_hosts) | length > 0
    fail_msg: >-
      Set exactly one of rolling_drain_nodes, rolling_drain_node_selectors and rolling_drain_hosts.
      If you set rolling_drain_hosts, it must match a host in the inventory.
    quiet: true

- name: Find the nodes in the cluster
  when: rolling_drain_hosts | default('') is falsy
  module_defaults:
    scalebench.kube.drain: "{{ _rolling_drain_options }}"
  vars:
    ansible_become: false
  block:
    - name: List the selected nodes # A cordon in check mode only reads them.
      scalebench.kube.drain:
        nodes: "{{ _rolling_drain_nodes | default(omit, true) }}"
        node_selectors: "{{ rolling_drain_node_selectors | default(omit, true) }}"
        state: cordon
      check_mode: true
      diff: false
      changed_when: false
      register: _rolling_drain_found

    - name: Add their hosts to the group rolling_drain_found
      vars:
        _rolling_drain_hosts_of_node: >-
          {{ groups.all | map('extract', hostvars) | selectattr('rolling_drain_node', 'defined')
             | selectattr('rolling_drain_node', 'eq', _rolling_drain_name) | map(attribute='inventory_hostname') }}
      ansible.builtin.add_host:
        name: "{{ _rolling_drain_hosts_of_node | first | default(_rolling_drain_name) }}"
        groups: rolling_drain_found
      loop: "{{ _rolling_drain_found.nodes | map(attribute='name') }}"
      loop_control:
        loop_var: _rolling_drain_name
      changed_when: false
