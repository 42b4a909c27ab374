---
- name: Check the options and the timeout
  ansible.builtin.assert:
    that:
      - _rolling_drain_options is mapping
      - _rolling_drain_ready_timeout | string is match('[0-9]+([.]0*)?$')
    fail_msg: >-
      {{ 'rolling_drain_ready_timeout must be a whole number of seconds.' if _rolling_drain_options is mapping
         else 'rolling_drain_options must be a dictionary, or one as YAML or JSON text, as in timeout: 900' }}
    quiet: true
