#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gke_cluster_info
short_description: Describe a GKE cluster, or list clusters by label
description:
  - With O(name), says whether the cluster exists and describes it. A broken cluster does not fail the task.
  - Without, lists the project's clusters. It fails rather than leave out a zone that does not answer.
  - Changes nothing at Google. The task counts as changed only if it changes O(kubeconfig).
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.google
attributes:
  check_mode:
    description: Does not write O(kubeconfig).
    support: full
  diff_mode:
    description: There is no difference to show.
    support: none
options:
  name:
    description: The cluster's name. Needs O(location).
    type: str
  location:
    description: The cluster's zone or region. Several zones of one region mean a regional cluster with nodes in those.
    type: list
    elements: str
    aliases: [zone, region]
  labels:
    description: List only the clusters that have all of these.
    type: dict
  accelerator:
    description: The GPUs to return RV(gpu_node_selectors) for.
    type: dict
    suboptions:
      type:
        description: Such as V(nvidia-l4).
        type: str
        required: true
      count:
        description: How many a pod needs.
        type: int
        default: 1
      gpu_driver_version:
        description: V(default) or V(latest).
        type: str
  operations:
    description: Also return RV(operations). Needs O(name).
    type: bool
    default: false
  kubeconfig:
    description:
      - A kubeconfig to create with mode 0600, or to merge the cluster's entry into. Its current context is set only
        if it has none.
      - The entry gets its own tokens through the Python that ran the task. With O(access_token) it holds that token.
    type: path
  timeout:
    description:
      - Seconds for the whole task.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 300
"""

EXAMPLES = r"""
- name: Look at a cluster and get its credentials
  scalebench.kube.gke_cluster_info:
    name: shop
    location: europe-west4
    kubeconfig: ~/.kube/config
  register: shop

- name: Find a team's clusters in all locations
  scalebench.kube.gke_cluster_info:
    labels: {team: search}
  register: ours
"""

RETURN = r"""
exists:
  description: Whether the cluster exists, or any was listed.
  returned: on success
  type: bool
clusters:
  description: The clusters, each with the fields from RV(name) to RV(create_time).
  returned: without O(name)
  type: list
  elements: dict
name:
  description: The cluster's name.
  returned: when the cluster exists
  type: str
location:
  description: Its zone or region.
  returned: when the cluster exists
  type: str
project:
  description: Its project.
  returned: when the cluster exists
  type: str
status:
  description: GKE's word for its state, such as V(RUNNING).
  returned: when the cluster exists
  type: str
healthy:
  description: Whether it is up, and neither it nor a pool is broken.
  returned: when the cluster exists
  type: bool
problem:
  description: What is broken, or null.
  returned: when the cluster exists
  type: str
autopilot:
  description: Whether it is an Autopilot cluster.
  returned: when the cluster exists
  type: bool
version:
  description: The control plane's version.
  returned: when the cluster exists
  type: str
endpoint:
  description: The API server's address.
  returned: when the cluster exists
  type: str
labels:
  description: Its Google Cloud labels.
  returned: when the cluster exists
  type: dict
create_time:
  description: When it was created.
  returned: when the cluster exists
  type: str
node_pools:
  description: Its pools, as M(scalebench.kube.gke_node_pool) returns one. Empty on Autopilot.
  returned: when the cluster exists
  type: list
  elements: dict
instance_groups:
  description: The names of all its pools' instance groups.
  returned: when the cluster exists
  type: list
  elements: str
default_storage_class:
  description: The class for a benchmark's volumes, V(premium-rwo).
  returned: when the cluster exists
  type: str
sample_metadata:
  description: The cluster as metadata for samples, under PerfKitBenchmarker's names.
  returned: when the cluster exists
  type: dict
kubeconfig:
  description: The absolute path of the kubeconfig.
  returned: when O(kubeconfig) is set and the cluster is up
  type: str
context:
  description: The cluster's context in it.
  returned: with RV(kubeconfig)
  type: str
operations:
  description:
    - The operations on the cluster that GKE still lists, oldest first, GKE's own upgrades and repairs among them.
    - Each has C(name), C(type), C(node_pool), C(start_time) and C(end_time), which is null while it runs.
  returned: when O(operations) is true and the cluster exists
  type: list
  elements: dict
gpu_node_selectors:
  description: The C(nodeSelector) of a pod that wants O(accelerator). On Autopilot it makes GKE add the node.
  returned: when O(accelerator) is set and the cluster exists
  type: dict
error_kind:
  description: Why the task failed. The notes list the values.
  returned: on failure
  type: str
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._google.errors import classified
from ..module_utils._google.gke.options import ACCELERATOR, LOCATION
from ..module_utils._google.options import GOOGLE_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task


@classified()
def run(params: Params, task: Task) -> Result:
    from ..module_utils._google.gke.tasks import look_up

    return look_up(params, task)


MODULE = Module(
    {
        "name": {"type": "str"},
        "location": LOCATION,
        "labels": {"type": "dict"},
        "accelerator": ACCELERATOR,
        "operations": {"type": "bool", "default": False},
        "kubeconfig": {"type": "path"},
        "timeout": {**DURATION, "default": 300},
        **GOOGLE_SPEC,
    },
    run,
    requires=REQUIRES,
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
