---
# A survey gives text, and "" for what is unset.
_rolling_drain_node: "{{ rolling_drain_node | default(inventory_hostname, true) }}"
_rolling_drain_options: >-
  {{ (rolling_drain_options | from_yaml if rolling_drain_options is string else rolling_drain_options) | default({}, true) }}
_rolling_drain_ready_timeout: "{{ 600 if rolling_drain_ready_timeout is none else rolling_drain_ready_timeout | string | trim or 600 }}"
_rolling_drain_nodes: >-
  {{ rolling_drain_nodes | regex_findall('[^\s,]+') if rolling_drain_nodes | default([]) is string else rolling_drain_nodes | default([]) }}
