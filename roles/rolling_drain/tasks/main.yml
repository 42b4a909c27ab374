---
- name: Check the settings
  ansible.builtin.import_tasks: check.yml

- name: Check that the file of tasks exists
  ansible.builtin.assert:
    that: not rolling_drain_tasks or rolling_drain_tasks | expanduser is file
    fail_msg: rolling_drain_tasks is not a file. It was looked for at {{ rolling_drain_tasks | string | expanduser | realpath }}.
    quiet: true

- name: Drain the node
  module_defaults: &options
    scalebench.kube.drain: "{{ _rolling_drain_options }}"
  scalebench.kube.drain:
    nodes: ["{{ _rolling_drain_node }}"]
    state: drain
  delegate_to: localhost
  vars: &on_the_controller
    ansible_connection: local
    ansible_become: false
  register: rolling_drain_result

- name: Run the tasks
  ansible.builtin.include_tasks: "{{ rolling_drain_tasks | expanduser | realpath }}"
  when: rolling_drain_tasks is truthy

- name: Run their handlers while the node is empty
  ansible.builtin.meta: flush_handlers

- name: Wait until the node is Ready
  when: _rolling_drain_ready_timeout | int > 0 and not ansible_check_mode
  block:
    - name: Look at the node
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
      retries: "{{ (_rolling_drain_ready_timeout | int / 2) | round(0, 'ceil') | int }}"
      delay: 2
  rescue:
    - name: Stop at a node that did not come back
      ansible.builtin.fail:
        msg: >-
          Waited {{ _rolling_drain_ready_timeout }} s for the node {{ _rolling_drain_node }} to be Ready.
          Last seen: {{ 'it is not Ready.' if _rolling_drain_seen.nodes is defined else _rolling_drain_seen.msg }}
          It stays cordoned. Check its kubelet, or raise rolling_drain_ready_timeout.

- name: Uncordon the node
  module_defaults: *options
  scalebench.kube.drain:
    nodes: ["{{ _rolling_drain_node }}"]
    state: uncordon
  delegate_to: localhost
  vars: *on_the_controller
