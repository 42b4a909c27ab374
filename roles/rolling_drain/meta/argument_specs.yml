---
argument_specs:
  main:
    short_description: Drain the current host's node, run tasks on the host, and uncordon the node
    description:
      - Use it in a play with C(serial) and C(any_errors_fatal), as the playbook C(scalebench.kube.rolling_drain) does.
      - If the tasks fail, the node stays cordoned. An empty string means unset.
    options:
      rolling_drain_node:
        description: The name of the host's node. By default the host's name in the inventory.
        type: str
      rolling_drain_tasks:
        description: A file of tasks to run while the node is empty. A relative path starts at the working directory.
        type: str
      rolling_drain_options:
        description: Options for M(scalebench.kube.drain), those of the connection included. A dictionary, or one as YAML or JSON text.
        type: raw
        default: {}
      rolling_drain_ready_timeout:
        description: Seconds to wait for the node to be Ready after the tasks. With V(0) it is uncordoned at once.
        type: raw
        default: 600
  find:
    short_description: Put the hosts of the chosen nodes in the group C(rolling_drain_found)
    options:
      rolling_drain_hosts:
        description: A pattern of inventory hosts. With it nothing is looked up, and the playbook takes those hosts.
        type: str
      rolling_drain_nodes:
        description: The names of the nodes.
        type: list
        elements: str
      rolling_drain_node_selectors:
        description: Label selectors that must all hold for a node.
        type: list
        elements: str
