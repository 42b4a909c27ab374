---
- name: Check the options and the timeout
  ansible.builtin.assert:
    that:
      - _rolling_drain_options is mapping
      - _rolling_drain_ready_seconds is number # Reading it fails with a message of its own if it is no duration.
    fail_msg: "rolling_drain_options must be a dictionary, or one written as YAML or JSON text, such as {timeout: 15m}."
    quiet: true
