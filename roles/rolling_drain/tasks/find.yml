---
- name: Check the settings
  ansible.builtin.import_tasks: check.yml

- name: Check that the nodes are chosen in one way
  vars:
    ways:
      - "{{ rolling_drain_hosts | default('') }}"
      - "{{ _rolling_drain_nodes }}"
      - "{{ rolling_drain_node_selectors | default('') }}"
  ansible.builtin.assert:
    that:
      - ways | select | length == 1
      - not ways[0] or query('ansible.builtin.inventory_hostnames', ways[0]) | length > 0
    fail_msg: >-
      Set exactly one of rolling_drain_nodes, rolling_drain_node_selectors and rolling_drain_hosts.
      The last must match a host of the inventory.
    quiet: true

- name: Take the nodes from the cluster
  when: rolling_drain_hosts | default('') is falsy
  module_defaults:
    scalebench.kube.drain: "{{ _rolling_drain_options }}"
  block:
    - name: Look the nodes up
      scalebench.kube.drain:
        nodes: "{{ _rolling_drain_nodes | default(omit, true) }}"
        node_selectors: "{{ rolling_drain_node_selectors | default(omit, true) }}"
        state: cordon
      check_mode: true
      diff: false
      changed_when: false
      register: _rolling_drain_found

    - name: Queue their hosts
      vars:
        renamed: >-
          {{ groups.all | map('extract', hostvars) | selectattr('rolling_drain_node', 'defined')
             | selectattr('rolling_drain_node', 'eq', item) | map(attribute='inventory_hostname') }}
      ansible.builtin.add_host:
        name: "{{ renamed | first | default(item) }}"
        groups: rolling_drain_found
      loop: "{{ _rolling_drain_found.nodes | map(attribute='name') }}"
      changed_when: false
