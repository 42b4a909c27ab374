---
- name: Check the settings
  ansible.builtin.import_tasks: check.yml

- name: Check that the task file exists
  ansible.builtin.assert:
    that: not rolling_drain_tasks or rolling_drain_tasks | expanduser is file
    fail_msg: rolling_drain_tasks must name a file, and there is none at {{ rolling_drain_tasks | string | expanduser | realpath }}.
    quiet: true

- name: Note that the node's turn has come
  ansible.builtin.set_fact:
    _rolling_drain_turn:
      node: "{{ _rolling_drain_node }}"
      began: "{{ now().timestamp() }}"

- name: Drain the node
  module_defaults: &options
    scalebench.kube.drain: "{{ _rolling_drain_options }}"
  scalebench.kube.drain:
    nodes: ["{{ _rolling_drain_node }}"]
    state: drain
  delegate_to: localhost
  vars: &on_the_controller
    ansible_connection: local
    ansible_become: false # The keyword `become: false` would lose against the inventory's variable.
  register: rolling_drain_result

- name: Run the task file on the host
  ansible.builtin.include_tasks: "{{ rolling_drain_tasks | expanduser | realpath }}"
  when: rolling_drain_tasks is truthy

- name: Run notified handlers before the node is uncordoned
  ansible.builtin.meta: flush_handlers

- name: Wait until the node is Ready
  when: _rolling_drain_ready_seconds > 0 and not ansible_check_mode
  block:
    - name: Poll the node's Ready condition # A cordon in check mode only reads the node.
      module_defaults: *options
      scalebench.kube.drain:
        nodes: ["{{ _rolling_drain_node }}"]
        state: cordon
      check_mode: true
      diff: false
      changed_when: false
      delegate_to: localhost
      vars: *on_the_controller
      register: _rolling_drain_seen
      until: _rolling_drain_seen.nodes[0].ready | default(false) is not false
      retries: "{{ (_rolling_drain_ready_seconds / 2) | round(0, 'ceil') | int }}"
      delay: 2
  rescue:
    - name: Fail because the node is not Ready
      ansible.builtin.fail:
        msg: >-
          Waited {{ '%g' | format(_rolling_drain_ready_seconds) }} s for the node {{ _rolling_drain_node }} to be Ready.
          Last seen: {{ 'it is not Ready.' if _rolling_drain_seen.nodes is defined else _rolling_drain_seen.msg }}
          It stays cordoned. Check its kubelet, or raise rolling_drain_ready_timeout.

- name: Uncordon the node
  module_defaults: *options
  scalebench.kube.drain:
    nodes: ["{{ _rolling_drain_node }}"]
    state: uncordon
  delegate_to: localhost
  vars: *on_the_controller

- name: Note that the node is back in service
  ansible.builtin.set_fact:
    _rolling_drain_turn: "{{ _rolling_drain_turn | combine({'ended': now().timestamp()}) }}"
