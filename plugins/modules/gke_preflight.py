#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gke_preflight
short_description: Check that a Google Cloud project is ready for a GKE cluster
description:
  - Checks the APIs, the caller's permissions, the roles of the nodes' and the build's accounts, the machine types and
    the quotas, and gives all that it finds in one message. It creates and changes nothing.
  - It fails for a disabled API, a missing permission, a machine type that a zone does not offer, and a quota that is
    too small for the load balancers and the nodes that the cluster starts with.
  - It warns of a quota that is too small for the peak, of an account that seems to be missing a role, and of whatever
    the caller may not look at.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.google
attributes:
  check_mode:
    description: Does the same, since it only reads.
    support: full
  diff_mode:
    description: There is no difference to show.
    support: none
options:
  location:
    description: The cluster's region, or any of its zones.
    type: str
    required: true
  name:
    description: The cluster's name. If it exists in the region, what only its creation needs is not required.
    type: str
  node_pools:
    description: The pools of a Standard cluster. Leave it out for Autopilot.
    type: list
    elements: dict
    default: []
    suboptions:
      name:
        description: The pool's name, for messages.
        type: str
        default: default-pool
      machine_type:
        description: Its machines.
        type: str
        default: e2-medium
      nodes:
        description: The nodes that it starts with, in all its zones together.
        type: int
        required: true
      max_nodes:
        description: The most that it can grow to, in all its zones together.
        type: int
      zones:
        description: The zones that must offer the machine type.
        type: list
        elements: str
        default: []
      spot:
        description: Whether they are Spot machines. A shortage of their CPUs or GPUs is only a warning.
        type: bool
        default: false
      disk_type:
        description: The boot disks' type. By default V(pd-balanced), or V(hyperdisk-balanced) for newer machines.
        type: str
      disk_size:
        description: A boot disk's size in GB.
        type: int
        default: 100
      accelerator:
        description: The GPUs attached to each node.
        type: dict
        suboptions:
          type:
            description: Such as V(nvidia-l4).
            type: str
            required: true
          count:
            description: How many.
            type: int
            default: 1
  pods:
    description: The workload at its peak. With it, a pool is taken to grow only as far as these pods need.
    type: dict
    suboptions:
      count:
        description: The most pods.
        type: int
        required: true
      cpu:
        description: The cores that each requests.
        type: float
        required: true
  load_balancers:
    description: How many load balancers the workload has. Each takes an address.
    type: int
    default: 0
  node_service_accounts:
    description: Each is an address, V(default) or V(auto), as C(service_account) of M(scalebench.kube.gke_cluster).
    type: list
    elements: str
    default: [default]
  build:
    description: Also check what M(scalebench.kube.artifact_repository) and M(scalebench.kube.image_build) need.
    type: bool
    default: false
  build_service_account:
    description: The address of the account that runs the build. By default the project's choice.
    type: str
  timeout:
    description:
      - Seconds for the whole task. What has no answer by then counts as not checked.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 120
"""

EXAMPLES = r"""
- name: Check the project before anything is billed
  scalebench.kube.gke_preflight:
    location: europe-west4
    node_pools:
      - {machine_type: n2-standard-4, nodes: 3, max_nodes: 20, zones: [europe-west4-a]}
    load_balancers: 1
"""

RETURN = r"""
problems:
  description: What would stop the cluster or the build. The task fails if there is any.
  returned: once Google has given a token
  type: list
  elements: str
risks:
  description: What might.
  returned: once Google has given a token
  type: list
  elements: str
unchecked:
  description: What could not be checked, and why.
  returned: once Google has given a token
  type: list
  elements: str
quotas:
  description:
    - For each quota its C(metric), the need at the C(start) and C(peak), the C(limit) and what is C(free).
    - The last two are null if there is no limit, or Google does not list it.
  returned: once Google has given a token
  type: list
  elements: dict
  sample: [{metric: N2_CPUS, start: 12, peak: 80, limit: 24, free: 24}]
error_kind:
  description: The kind of the first problem.
  returned: failure
  type: str
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._google.errors import classified
from ..module_utils._google.options import GOOGLE_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task


@classified()
def run(params: Params, task: Task) -> Result:
    from ..module_utils._google.preflight.check import check_project

    return check_project(params, task)


_POOL = {
    "name": {"type": "str", "default": "default-pool"},
    "machine_type": {"type": "str", "default": "e2-medium"},
    "nodes": {"type": "int", "required": True},
    "max_nodes": {"type": "int"},
    "zones": {"type": "list", "elements": "str", "default": []},
    "spot": {"type": "bool", "default": False},
    "disk_type": {"type": "str"},
    "disk_size": {"type": "int", "default": 100},
    "accelerator": {
        "type": "dict",
        "options": {"type": {"type": "str", "required": True}, "count": {"type": "int", "default": 1}},
    },
}
MODULE = Module(
    {
        "location": {"type": "str", "required": True},
        "name": {"type": "str"},
        "node_pools": {"type": "list", "elements": "dict", "default": [], "options": _POOL},
        "pods": {
            "type": "dict",
            "options": {"count": {"type": "int", "required": True}, "cpu": {"type": "float", "required": True}},
        },
        "load_balancers": {"type": "int", "default": 0},
        "node_service_accounts": {"type": "list", "elements": "str", "default": ["default"]},
        "build": {"type": "bool", "default": False},
        "build_service_account": {"type": "str"},
        "timeout": {**DURATION, "default": 120},
        **GOOGLE_SPEC,
    },
    run,
    requires=REQUIRES,
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
