#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: drain
short_description: Drain, cordon or uncordon nodes, as fast as disruption budgets allow
description:
  - Checks every pod against kubectl's filters, cordons all the nodes, and then empties a few at a time.
  - It watches the disruption budgets, and sends an eviction as soon as one has room. A blocked pod does not hold up
    the others, except that a node's critical pods go last. See O(strict_order).
  - It waits until the pods are gone, and also evicts those that land meanwhile. Static pods are skipped.
  - If someone uncordons a node during the drain, it cordons the node again and warns.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.eviction
  - scalebench.kube.connection
seealso:
  - module: scalebench.kube.evict
options:
  nodes:
    description: The names of the nodes, in the order in which to drain them. C(node/name) works too.
    type: list
    elements: str
    aliases: [name]
  node_selectors:
    description: Label selectors that must all hold for a node, such as C(pool=old). It is an error if none matches.
    type: list
    elements: str
  state:
    description: V(cordon) keeps new pods off the nodes, V(drain) also empties them, and V(uncordon) opens them again.
    type: str
    choices: [drain, cordon, uncordon]
    default: drain
  pod_selectors:
    description: Remove only the pods for which all these label selectors hold.
    type: list
    elements: str
  namespace:
    description: Remove only the pods of this namespace. It is an error if there is no such namespace.
    type: str
  force:
    description: Also remove pods that have no controller, and so get no replacement. This does not bypass budgets.
    type: bool
    default: false
  ignore_daemonsets:
    description: Leave the pods of DaemonSets where they are. If false, such a pod fails the task, as with kubectl.
    type: bool
    default: true
  delete_emptydir_data:
    description: Also remove pods with an C(emptyDir) volume, whose data is then lost.
    type: bool
    default: false
  node_concurrency:
    description: How many nodes are emptied at one time.
    type: int
    default: 3
  uncordon_on_failure:
    description:
      - If the drain fails, uncordon the nodes that this task cordoned.
      - A node stays cordoned if another task or a benchmark's stage also wants that.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Drain a node
  scalebench.kube.drain:
    nodes: [node-1]
    delete_emptydir_data: true

- name: Empty a pool, one node after the other, each time until the new pods are Ready
  scalebench.kube.drain:
    node_selectors: [pool=old]
    node_concurrency: 1
    wait_for_replacements: true
    uncordon_on_failure: true
    timeout: 3600

- name: Respect the budgets for ten minutes, and then delete what is left
  scalebench.kube.drain:
    nodes: [node-1]
    delete_after: 600
    timeout: 900

- name: Put the node back in service
  scalebench.kube.drain:
    nodes: [node-1]
    state: uncordon
"""

RETURN = r"""
nodes:
  description: One entry for each node.
  returned: with RV(pods)
  type: list
  elements: dict
  contains:
    name:
      description: The node's name.
      type: str
    was_unschedulable:
      description: Whether it was cordoned before the task.
      type: bool
    unschedulable:
      description: Whether it is cordoned now.
      type: bool
    ready:
      description: Whether it was Ready when the task began, or null if it had never reported.
      type: bool
    drained:
      description: Whether it is cordoned and the task is done with all of its pods.
      type: bool
pods:
  description: One entry for each pod. In check mode, what would become of it.
  returned: on success, and on failure once the work has begun
  type: list
  elements: dict
  contains:
    namespace:
      description: The pod's namespace.
      type: str
    name:
      description: The pod's name.
      type: str
    uid:
      description: The pod's UID, or null if it was not found.
      type: str
    node:
      description: The pod's node, or null.
      type: str
    outcome:
      description:
        - V(evicted) or V(deleted) by this task, V(gone) without its doing, or V(skipped).
        - When the task fails, also V(terminating), V(blocked), V(pending) or V(failed).
      type: str
    reason:
      description: Why the pod is still there or, in check mode, what it would wait for. Else null.
      type: str
    budgets:
      description: The names of the disruption budgets that select the pod, if the user may watch them.
      type: list
      elements: str
    attempts:
      description: How many requests were made to remove the pod.
      type: int
    blocked_seconds:
      description: For how long a budget, an admission webhook or C(karpenter.sh/do-not-disrupt) held the pod.
      type: float
    gone_seconds:
      description: Seconds from the start of its node's drain, or its later arrival, until it was seen gone, or null.
      type: float
    accepted_at:
      description: When its removal was accepted, in seconds since the epoch, or null.
      type: float
    gone_at:
      description: When it was seen to be gone, in seconds since the epoch, or null.
      type: float
summary:
  description: The number of pods with each outcome that occurred.
  returned: with RV(pods)
  type: dict
  sample: {evicted: 10, skipped: 2}
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._eviction.options import EVICTION_SPEC, DrainSettings
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._eviction.drain import drain_nodes
    from ..module_utils._kube.client import Client

    settings = DrainSettings.from_params(params)
    client = Client.from_params(params, task)
    report = drain_nodes(client, params["nodes"], settings, params["state"], params["node_selectors"])
    return report.result(diff=task.diff)


MODULE = Module(
    {
        "nodes": {"type": "list", "elements": "str", "aliases": ["name"]},
        "node_selectors": {"type": "list", "elements": "str"},
        "state": {"type": "str", "choices": ["drain", "cordon", "uncordon"], "default": "drain"},
        "pod_selectors": {"type": "list", "elements": "str"},
        "namespace": {"type": "str"},
        "force": {"type": "bool", "default": DrainSettings.force},
        "ignore_daemonsets": {"type": "bool", "default": DrainSettings.ignore_daemonsets},
        "delete_emptydir_data": {"type": "bool", "default": DrainSettings.delete_emptydir_data},
        "node_concurrency": {"type": "int", "default": DrainSettings.node_concurrency},
        "uncordon_on_failure": {"type": "bool", "default": DrainSettings.uncordon_on_failure},
        **EVICTION_SPEC,
        **CONNECTION_SPEC,
    },
    run,
    requires=REQUIRES,
    rules={"mutually_exclusive": [("nodes", "node_selectors")], "required_one_of": [("nodes", "node_selectors")]},
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
