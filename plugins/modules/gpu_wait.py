#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_wait
short_description: Wait until nodes have usable GPUs
description:
  - Returns as soon as enough nodes are Ready and schedulable and have enough healthy devices, and lists them.
  - Devices that pods already use count too. A node does not count while it is cordoned, or tainted by Kubernetes or an
    autoscaler as unfit, or while the DaemonSet of O(scalebench.kube.gpu_driver#module:unrestricted_clocks) has not
    finished on it.
  - On failure it says, node by node, what is missing, and quotes the log of the installer or device plugin.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.connection
attributes:
  check_mode:
    description: Looks once, holds no placeholder, and does not fail if GPUs are missing. See RV(ready).
    support: full
  diff_mode:
    description: It leaves nothing changed.
    support: none
seealso:
  - module: scalebench.kube.gpu_driver
options:
  resource:
    description:
      - The name that pods ask for, such as V(nvidia.com/mig-1g.5gb) or V(nvidia.com/gpu.shared).
      - On a node that does not advertise it, the devices of that kind in a DRA driver's ResourceSlices count.
    type: str
    default: nvidia.com/gpu
  node_selectors:
    description:
      - The nodes that count. By default all.
      - A list of label selectors such as C(pool=a100) or C(!spot), or labels as a dictionary. All must hold.
    type: raw
  min_nodes:
    description: How many nodes to wait for.
    type: int
    default: 1
  min_gpus:
    description: How many healthy devices each of them must have.
    type: int
    default: 1
  timeout:
    description:
      - Seconds to wait.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 600
  max_restarts:
    description:
      - Fail without waiting further once a driver installer has crashed after this many restarts, unless enough other
        nodes may yet get GPUs.
      - A crashing device plugin does not end the wait, since it may only be waiting for the driver.
    type: int
    default: 3
  placeholder:
    description:
      - If the nodes are not there, hold O(min_nodes) pods that ask for O(min_gpus) devices each, so that an autoscaler
        or Autopilot brings them up. Autopilot needs C(cloud.google.com/gke-accelerator) in O(node_selectors).
      - They are gone when the task ends. If the playbook is killed, the cluster deletes them 30 s after O(timeout).
    type: bool
    default: false
  placeholder_namespace:
    description: Their namespace. By default that of the kubeconfig's context, else C(default).
    type: str
  placeholder_image:
    description: Their image. By default Kubernetes' pause image. A node comes even if it cannot be pulled.
    type: str
  placeholder_tolerations:
    description: Their tolerations, beside those of C(nvidia.com/gpu) and O(resource).
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: Wait for one node with one GPU
  scalebench.kube.gpu_wait:

- name: Wake a pool at zero, and wait for two nodes with eight GPUs each
  scalebench.kube.gpu_wait:
    node_selectors:
      cloud.google.com/gke-accelerator: nvidia-h100-80gb
    min_nodes: 2
    min_gpus: 8
    placeholder: true
    timeout: 1200

- name: Wait for MIG instances
  scalebench.kube.gpu_wait:
    resource: nvidia.com/mig-1g.5gb
    min_gpus: 7
"""

RETURN = r"""
ready:
  description: Whether there are enough nodes. Without a failure, it is false only in check mode.
  returned: on success, and when the wait fails
  type: bool
nodes:
  description: The nodes that count.
  returned: on success, and when the wait fails
  type: list
  elements: dict
  contains:
    name:
      description: The node's name.
      type: str
    allocatable:
      description: Its healthy devices.
      type: int
    capacity:
      description: All its devices.
      type: int
    allocator:
      description: What hands them out, V(device_plugin) or V(dra). Null if the node has none.
      type: str
    product:
      description: The GPU's model, if GKE or NVIDIA's feature discovery has labelled the node, else null.
      type: str
    taints:
      description: The taints that a pod must tolerate.
      type: list
      elements: dict
gpus:
  description: The healthy devices of those nodes together.
  returned: on success, and when the wait fails
  type: int
lacking:
  description: The other nodes that match, as in RV(nodes), each with a list C(missing) that says why it does not count.
  returned: on success, and when the wait fails
  type: list
  elements: dict
placement:
  description: The C(nodeSelector), C(affinity) and C(tolerations) of the placeholder, for a pod that is to follow it.
  returned: on success, and when the wait fails
  type: dict
security_context:
  description: The placeholder's C(securityContext), which is non-root. It names a user, except on OpenShift.
  returned: on success, and when the wait fails
  type: dict
elapsed:
  description: Seconds that the task took.
  returned: on success, and when the wait fails
  type: float
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._gpu import selectors
    from ..module_utils._gpu.demand import resource_named
    from ..module_utils._gpu.goal import Goal
    from ..module_utils._gpu.placeholder import Placeholder
    from ..module_utils._gpu.wait import GpuWait
    from ..module_utils._kube.client import Client

    nodes = selectors.parse(params["node_selectors"])
    resource = resource_named(params["resource"])
    goal = Goal(resource, nodes, params["min_nodes"], params["min_gpus"], params["placeholder_tolerations"])
    deadline = task.deadline(params["timeout"])
    client = Client.from_params(params, task)
    placeholder = None
    if params["placeholder"]:
        namespace = params["placeholder_namespace"] or client.default_namespace
        placeholder = Placeholder(client, namespace, params["placeholder_image"])
    return GpuWait(client, goal, deadline, params["max_restarts"], placeholder).run()


MODULE = Module(
    {
        "resource": {"type": "str", "default": "nvidia.com/gpu"},
        "node_selectors": {"type": "raw"},
        "min_nodes": {"type": "int", "default": 1},
        "min_gpus": {"type": "int", "default": 1},
        "timeout": {**DURATION, "default": 600},
        "max_restarts": {"type": "int", "default": 3},
        "placeholder": {"type": "bool", "default": False},
        "placeholder_namespace": {"type": "str"},
        "placeholder_image": {"type": "str"},
        "placeholder_tolerations": {"type": "list", "elements": "dict", "default": []},
        **CONNECTION_SPEC,
    },
    run,
    requires=REQUIRES,
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
