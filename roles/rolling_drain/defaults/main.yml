---
rolling_drain_node: "{{ inventory_hostname }}"
rolling_drain_tasks: ""
rolling_drain_options: {}
rolling_drain_ready_timeout: 600
