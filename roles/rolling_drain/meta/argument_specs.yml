---
argument_specs:
  main:
    short_description: Drain the current host's node, run tasks on the host, and uncordon the node
    description:
      - Use it in a play with C(serial) and C(any_errors_fatal), as the playbook C(scalebench.kube.rolling_drain) does.
      - If your tasks fail, the node stays cordoned.
      - An empty string counts as an unset variable.
    options:
      rolling_drain_node:
        description: The name of the host's Kubernetes node. The default is the host's inventory name.
        type: str
      rolling_drain_tasks:
        description: A task file to run on the host while its node is drained. A relative path is resolved against the working directory.
        type: str
      rolling_drain_options:
        description: Options for M(scalebench.kube.drain), including its connection options. Give a dictionary, or YAML or JSON text.
        type: raw
        default: {}
      rolling_drain_ready_timeout:
        description:
          - How long to wait for the node to be Ready after your tasks, in seconds or with a unit, such as V(10m).
          - With V(0) the node is uncordoned without waiting.
        type: raw
        default: 600
  find:
    short_description: Add the hosts of the selected nodes to the group rolling_drain_found
    options:
      rolling_drain_hosts:
        description: An inventory host pattern. If it is set, the playbook drains those hosts, and no nodes are looked up in the cluster.
        type: str
      rolling_drain_nodes:
        description: The names of the nodes to drain.
        type: list
        elements: str
      rolling_drain_node_selectors:
        description: Label selectors for the nodes to drain. A node must match all of them.
        type: list
        elements: str
  summary:
    short_description: After the play's last batch or a failed one, print what became of each node
    description:
      - Import it in the C(always) section of a block around the entry point C(main).
    options: {}
