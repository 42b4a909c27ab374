#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gke_cluster
short_description: Create, update or delete a GKE Standard or Autopilot cluster
description:
  - Compares only the options that are set, and updates in place what GKE allows. For any other difference it fails
    and names the option; it never re-creates a cluster or a pool.
  - Picks up a create or delete that is under way, waits out other operations, and fails for a broken cluster or pool.
  - The options of a pool describe C(default-pool). Of them Autopilot takes only O(labels), O(service_account),
    O(scopes) and O(node_locations).
  - O(labels) and O(node_locations) are the cluster's. Pools get the labels when they are created.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.google
  - scalebench.kube.gke_pool
  - scalebench.kube.gke_further_pools
options:
  name:
    description: The cluster's name.
    type: str
    required: true
  wait:
    description:
      - With false, the task ends once GKE has accepted the creation, the deletion or the last update.
      - After such a creation, run the task again to wait for it, add O(node_pools) and write O(kubeconfig).
    type: bool
    default: true
  autopilot:
    description: Whether it is an Autopilot cluster, which needs a region. A new one is Standard by default.
    type: bool
  cluster_version:
    description:
      - The control plane's version, in quotes, such as V("1.33"). An older cluster is upgraded, without its pools.
      - V(latest) counts only at creation.
    type: str
  release_channel:
    description: V(rapid), V(regular), V(stable), V(extended) or V(none).
    type: str
  enable_kubernetes_alpha:
    description: Turn on Kubernetes' alpha features. Excludes a release channel. Fixed at creation.
    type: bool
  monitoring:
    description: The components that Cloud Monitoring watches, such as V(SYSTEM) and V(API_SERVER), or V(NONE).
    type: list
    elements: str
  network:
    description: The VPC network. Fixed at creation.
    type: str
  subnetwork:
    description: The subnetwork. Fixed at creation.
    type: str
  cluster_ipv4_cidr:
    description:
      - The pods' address range, as V(/17) or V(10.96.0.0/14). Fixed at creation.
      - On Standard it is by default sized for the most nodes of all pools and zones in this task, and at least V(/19).
        Set it if pools will be added or grown later.
    type: str
  enable_shielded_nodes:
    description: Use Shielded GKE Nodes.
    type: bool
  hpa_profile:
    description: The Horizontal Pod Autoscaler's profile, V(performance) or V(none).
    type: str
  autoscaling_profile:
    description: The cluster autoscaler's profile, V(balanced) or V(optimize-utilization).
    type: str
  kubeconfig:
    description:
      - A kubeconfig to create with mode 0600, or to merge the cluster's entry into. Its current context is set only
        if it has none. With O(state=absent) the entry is removed.
      - The entry gets its own tokens through the Python that ran the task. With O(access_token) it holds that token.
    type: path
"""

EXAMPLES = r"""
- name: A Standard cluster with a pool of GPUs
  scalebench.kube.gke_cluster:
    name: bench
    project: my-project
    location: us-central1-a
    machine_type: n2-standard-2
    min_nodes: 3
    max_nodes: 50
    node_pools:
      - name: gpu
        machine_type: g2-standard-4
        accelerator: {type: nvidia-l4, gpu_driver_version: latest}
        max_nodes: 4
    kubeconfig: bench.kubeconfig

- name: An Autopilot cluster
  scalebench.kube.gke_cluster:
    name: shop
    location: europe-west4
    autopilot: true
    release_channel: rapid

- name: Start to delete a cluster
  scalebench.kube.gke_cluster:
    name: bench
    location: us-central1-a
    state: absent
    wait: false
"""

RETURN = r"""
created:
  description: Whether this task asked for the cluster's creation.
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
create_seconds:
  description: How long the creation took by GKE's record. Null while it runs, and once GKE no longer lists it.
  returned: when the cluster exists
  type: float
ready_seconds:
  description: RV(create_seconds) plus the time that GKE took to create O(node_pools).
  returned: when the cluster exists
  type: float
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
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._google.errors import classified
from ..module_utils._google.gke.options import CLUSTER_SPEC, LIFECYCLE_SPEC, POOL_SPEC
from ..module_utils._google.options import GOOGLE_SPEC, REQUIRES
from ..module_utils._task import Task


@classified()
def run(params: Params, task: Task) -> Result:
    from ..module_utils._google.gke.tasks import manage_cluster

    return manage_cluster(params, task)


MODULE = Module(
    {**LIFECYCLE_SPEC, **CLUSTER_SPEC, **POOL_SPEC, "kubeconfig": {"type": "path"}, **GOOGLE_SPEC},
    run,
    requires=REQUIRES,
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
