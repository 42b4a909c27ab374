---
- name: Summarize the rolling drain # After the last batch, or after the one that failed.
  vars:
    _rolling_drain_turns: >-
      {{ ansible_play_hosts_all | map('extract', hostvars) | selectattr('_rolling_drain_turn', 'defined')
         | map(attribute='_rolling_drain_turn') }}
  when: >-
    _rolling_drain_turns | length == ansible_play_hosts_all | length
    or _rolling_drain_turns | selectattr('ended', 'undefined') | length > 0
  ansible.builtin.debug:
    msg: "{{ lookup('ansible.builtin.template', 'summary.txt.j2').splitlines() }}"
  run_once: true # noqa: run-once[task]
