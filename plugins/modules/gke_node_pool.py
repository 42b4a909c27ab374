#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gke_node_pool
short_description: Create, resize, update or delete a node pool of a GKE Standard cluster
description:
  - Compares only the options that are set, and updates in place what GKE allows. For any other difference it fails
    and names the option; it never re-creates a pool. For many updates GKE replaces the nodes one by one.
  - Picks up a create or delete that is under way, waits out other operations, and fails for a broken pool.
  - An Autopilot cluster is refused.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.google
  - scalebench.kube.gke_pool
options:
  name:
    description: The pool's name.
    type: str
    required: true
  cluster:
    description: The cluster's name.
    type: str
    required: true
  wait:
    description: With false, the task ends once GKE has accepted the creation, the deletion or the last update.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Spot machines for batch work
  scalebench.kube.gke_node_pool:
    name: batch
    cluster: bench
    location: us-central1-a
    machine_type: c3-standard-8
    spot: true
    max_nodes: 20
    node_taints: ["batch=true:NoSchedule"]

- name: Resize the default pool
  scalebench.kube.gke_node_pool:
    name: default-pool
    cluster: bench
    location: us-central1-a
    num_nodes: 5
"""

RETURN = r"""
node_pool:
  description:
    - Null if it does not exist yet. Else its C(name), C(status), C(version), C(machine_type), C(accelerator),
      C(image_type), C(spot), C(locations), C(instance_groups), C(autoscaling), C(min_nodes) and C(max_nodes) in each
      zone, and over all zones C(size), C(total_min_nodes) and C(total_max_nodes). The size is null for an account that
      may not read instance groups.
  returned: when O(state=present)
  type: dict
create_seconds:
  description: How long the creation took by GKE's record. Null while it runs, and once GKE no longer lists it.
  returned: when O(state=present)
  type: float
created:
  description: Whether this task asked for the pool's creation.
  returned: on success, and on a failure after the first request
  type: bool
changes:
  description: What was changed, or in check mode would be.
  returned: on success
  type: list
  elements: str
phases:
  description: Each step and each wait for another operation, with its C(name) and C(seconds).
  returned: with RV(created)
  type: list
  elements: dict
delete_seconds:
  description: How long the deletion took by GKE's record. Null unless the task saw it end.
  returned: when O(state=absent)
  type: float
error_kind:
  description: Why the task failed. The notes list the values.
  returned: on failure
  type: str
fields:
  description: The options that GKE cannot change.
  returned: when RV(error_kind=immutable)
  type: list
  elements: str
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._google.errors import classified
from ..module_utils._google.gke.options import LIFECYCLE_SPEC, POOL_SPEC
from ..module_utils._google.options import GOOGLE_SPEC, REQUIRES
from ..module_utils._task import Task


@classified()
def run(params: Params, task: Task) -> Result:
    from ..module_utils._google.gke.tasks import manage_pool

    return manage_pool(params, task)


MODULE = Module(
    {**LIFECYCLE_SPEC, "cluster": {"type": "str", "required": True}, **POOL_SPEC, **GOOGLE_SPEC},
    run,
    requires=REQUIRES,
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
