---
# The settings as the tasks use them. An AWX survey passes text, and "" for a question that was not answered.
_rolling_drain_node: "{{ rolling_drain_node | default(inventory_hostname, true) }}"
_rolling_drain_options: >-
  {{ (rolling_drain_options | from_yaml if rolling_drain_options is string else rolling_drain_options) | default({}, true) }}
_rolling_drain_ready_text: "{{ '' if rolling_drain_ready_timeout is none else rolling_drain_ready_timeout | string | trim }}"
_rolling_drain_ready_seconds: "{{ _rolling_drain_ready_text | default(600, true) | scalebench.kube._seconds('rolling_drain_ready_timeout') }}"
_rolling_drain_nodes: >-
  {{ rolling_drain_nodes | regex_findall('[^\s,]+') if rolling_drain_nodes | default([]) is string else rolling_drain_nodes | default([]) }}
