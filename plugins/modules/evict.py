#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: evict
short_description: Evict pods as fast as their disruption budgets allow
description:
  - Evicts the pods that are named or selected when the task begins, never their replacements, and waits until they
    are gone.
  - It watches the disruption budgets, and sends an eviction as soon as one has room. A blocked pod does not hold up
    the others, except that DaemonSet pods and then critical pods go last. See O(strict_order).
  - A pod that does not exist counts as gone, but a namespace that does not exist is an error.
  - Static pods are skipped.
  - Unlike M(scalebench.kube.drain), it needs no option to evict a pod without a controller or with an C(emptyDir).
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.eviction
  - scalebench.kube.connection
seealso:
  - module: scalebench.kube.drain
options:
  pods:
    description:
      - Each is a name, C(namespace/name), a whole pod, or a dictionary with C(name) and perhaps C(namespace) and
        C(uid).
      - C(pod/name), as kubectl prints it, means that name in O(namespace), unless a namespace is called C(pod).
      - With a UID, a second run leaves alone a new pod of the same name, as a StatefulSet makes.
    type: list
    elements: raw
  namespace:
    description:
      - Where the selectors look, and the namespace of those O(pods) that name none.
      - By default that of the kubeconfig's context, else C(default).
    type: str
  label_selectors:
    description: Label selectors that must all hold, such as C(app=web) or C(tier!=db).
    type: list
    elements: str
  field_selectors:
    description: Field selectors that must all hold, such as C(spec.nodeName=node-1).
    type: list
    elements: str
  created_before:
    description:
      - Select only pods created before this time, such as V(2026-05-04T12:00:00Z).
      - Without it, a second run selects the replacements of the first run's pods.
    type: str
"""

EXAMPLES = r"""
- name: Evict two pods
  scalebench.kube.evict:
    pods: [shop/web-5d9c7-x2x4v, shop/db-0]

- name: Renew the pods that predate a change, and wait until the new ones are Ready
  scalebench.kube.evict:
    namespace: shop
    label_selectors: [app=web]
    created_before: "2026-05-04T12:00:00Z"
    wait_for_replacements: true
"""

RETURN = r"""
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
      description: Seconds from the start of the evictions until the pod was seen to be gone, or null.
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
from ..module_utils._eviction.options import EVICTION_SPEC, Settings, joined
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._eviction.evict import evict_pods
    from ..module_utils._eviction.targets import pod_names, select_pods
    from ..module_utils._kube.client import Client

    settings = Settings.from_params(params)
    deadline = task.deadline(settings.timeout)
    client = Client.from_params(params, task)
    namespace = params["namespace"] or client.default_namespace
    if params["pods"] is None:
        labels, fields = (
            joined(name, params[name], blank_is_unset=False) for name in ("label_selectors", "field_selectors")
        )
        pods = select_pods(client, namespace, labels, fields, params["created_before"], deadline)
    else:
        pods = pod_names(client, params["pods"], namespace, deadline)
    return evict_pods(client, pods, settings, deadline).result(diff=task.diff)


MODULE = Module(
    {
        "pods": {"type": "list", "elements": "raw"},
        "namespace": {"type": "str"},
        "label_selectors": {"type": "list", "elements": "str"},
        "field_selectors": {"type": "list", "elements": "str"},
        "created_before": {"type": "str"},
        **EVICTION_SPEC,
        **CONNECTION_SPEC,
    },
    run,
    requires=REQUIRES,
    rules={
        "mutually_exclusive": [("pods", other) for other in ("label_selectors", "field_selectors", "created_before")],
        "required_one_of": [("pods", "label_selectors", "field_selectors")],
    },
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
