#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: local_cluster
short_description: Run a real Kubernetes cluster on this machine, without Docker
description:
  - Starts etcd, the API server, the controller manager, the scheduler, and for each node containerd, kubelet and
    kube-proxy, as plain processes in namespaces and cgroups of their own.
  - The cluster has DNS and a metrics API fed by the kubelets. LoadBalancer Services get an address that the host
    can reach.
  - The programs are installed into a cache, from conda-forge and the distribution. Nothing is installed system-wide.
  - The defaults are for a new cluster. A running one keeps each setting that the task does not name.
  - Needs Linux and root. Use C(become) if the playbook does not run as root.
author: scalebench.kube maintainers
requirements:
  - kubernetes
  - cryptography
  - py-rattler
attributes:
  check_mode:
    description: Reports what would change. Installs and starts nothing.
    support: full
  diff_mode:
    description: Shows the nodes, images and settings before and after.
    support: full
options:
  name:
    description: The cluster's name, 1 to 40 lower-case letters, digits and inner hyphens.
    type: str
    default: scalebench
  state:
    description:
      - V(present) starts the cluster, brings a running one to these options, or replaces a half-started or dead one.
      - V(absent) removes all of it from the host, except for the cache.
    type: str
    choices: [present, absent]
    default: present
  nodes:
    description:
      - How many nodes, from 1 to 8. With O(max_nodes), the fewest.
      - A lower number drains and removes the last nodes of a running cluster, even with pods that no controller owns.
    type: int
    default: 1
  max_nodes:
    description:
      - Runs a small node autoscaler of this collection's own. It adds nodes for unschedulable pods, up to this many in
        all, and drains and removes those that are idle. From O(nodes) to 8, or V(0) for no autoscaler.
    type: int
    default: 0
  node_cpu:
    description: The CPU that each node offers to pods' requests, such as V(500m), or V(all) of the machine's.
    type: raw
    default: all
  node_memory:
    description: The memory that each node offers, such as V(1Gi), or V(all) of the machine's.
    type: raw
    default: all
  node_boot_delay:
    description:
      - Seconds from the autoscaler's asking for a node until its kubelet starts, as while a cloud boots a machine.
        From 0 to 3600.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 0
  node_idle_time:
    description:
      - Seconds for which a node's pods must fit on the other nodes before the autoscaler removes it. From 1 to 3600.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 30
  images:
    description:
      - Image archives to import on every node, from C(docker save) or in the OCI layout, plain or gzipped.
      - The paths are on the machine that runs the cluster. An archive is imported again only if its content changed.
      - The cluster keeps a copy of each, for the nodes that it gets later.
    type: list
    elements: path
    default: []
  route_out:
    description: Let nodes and pods reach what the host can reach, for example to pull images.
    type: bool
    default: false
  metrics_resolution:
    description:
      - Seconds between two scrapes of the kubelets, as C(--metric-resolution) of metrics-server. From 1 to 3600.
      - Below 10, the kubelets also measure that often.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 15
  hpa_sync_period:
    description:
      - Seconds between two syncs of each HorizontalPodAutoscaler. From 1 to 3600.
      - Changing it on a running cluster restarts the controller manager alone.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 15
  timeout:
    description:
      - Seconds for the whole call, installation included.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 600
  cache_dir:
    description: Where programs and images are kept between runs. Root runs them, so only root should write there.
    type: path
    default: /var/cache/scalebench
  state_dir:
    description:
      - An existing directory, in which the cluster gets the directory C(scalebench-<name>).
      - Give the same value to O(state=absent).
    type: path
    default: /var/lib
"""

EXAMPLES = r"""
- name: Start a cluster of two nodes, with an image of our own
  become: true
  scalebench.kube.local_cluster:
    nodes: 2
    images:
      - /srv/images/app.tar.gz
  register: cluster

- name: Deploy to it
  scalebench.kube.manifest:
    kubeconfig: "{{ cluster.kubeconfig }}"
    src: app.yml

- name: Let it grow to four nodes of half a core, each of which takes 30 s to boot
  become: true
  scalebench.kube.local_cluster:
    max_nodes: 4
    node_cpu: 500m
    node_boot_delay: 30

- name: Remove it
  become: true
  scalebench.kube.local_cluster:
    state: absent
"""

RETURN = r"""
kubeconfig:
  description: Path of an administrator's kubeconfig. Only its owner can read it; under sudo that is who called sudo.
  returned: when O(state=present)
  type: str
server:
  description: The API server's URL. Null in check mode if the cluster does not run yet.
  returned: when O(state=present)
  type: str
  sample: https://10.213.0.1:6443
nodes:
  description: The nodes' names, without those that the autoscaler has added.
  returned: when O(state=present)
  type: list
  elements: str
  sample: [node-1]
version:
  description: The version of Kubernetes.
  returned: when O(state=present)
  type: str
  sample: v1.34.3
workload_image:
  description: An image on every node with Python 3 and its standard library, C(sh) and C(sleep).
  returned: when O(state=present)
  type: str
  sample: localhost/scalebench/python:3
kubectl:
  description: Path of a kubectl of the cluster's version.
  returned: when O(state=present)
  type: str
created:
  description: Whether this call started the cluster from nothing, or replaced a half-started or dead one.
  returned: when O(state=present)
  type: bool
install_seconds:
  description: Time spent filling the cache.
  returned: when O(state=present), except in check mode
  type: float
create_seconds:
  description: Time from the end of the installation until the API server answered and every server was launched.
  returned: when O(state=present), except in check mode
  type: float
ready_seconds:
  description:
    - Time from the end of the installation until the nodes were Ready, the default ServiceAccount existed, the metrics
      API was available and Services were routed.
  returned: when O(state=present), except in check mode
  type: float
delete_seconds:
  description: Time that the removal took.
  returned: when O(state=absent)
  type: float
"""

from pathlib import Path

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._local import host
from ..module_utils._options import DURATION
from ..module_utils._task import Task

_SETTINGS = (
    *("nodes", "max_nodes", "node_cpu", "node_memory", "node_boot_delay", "node_idle_time"),
    *("images", "route_out", "metrics_resolution", "hpa_sync_period", "cache_dir"),
)


def _settings(options: Params) -> Params:
    """The options that are set, as the fields of the cluster's `Settings`."""
    from ..module_utils._local import node_size

    found = {name: options[name] for name in _SETTINGS if options[name] is not None}
    if "cache_dir" in found:
        found["cache"] = Path(found.pop("cache_dir")).resolve()
    if "images" in found:
        found["images"] = [Path(path).absolute() for path in found["images"]]
    for name, read in (("node_cpu", node_size.read_cpu), ("node_memory", node_size.read_memory)):
        if name in found:
            found[name] = read(found[name], name)
    return found


def run(params: Params, task: Task) -> Result:
    if params["state"] == "present":
        host.require_root()

    from ..module_utils._local import cluster, control_plane, image_build, programs
    from ..module_utils._local.site import Site

    site = Site(params["name"], Path(params["state_dir"]))
    result: Result = {}
    if params["state"] == "absent":
        outcome = cluster.absent(site, task, params["timeout"])
    else:
        defaults = {name: MODULE.argument_spec[name]["default"] for name in _SETTINGS}
        outcome = cluster.present(site, _settings(defaults), _settings(params), task, params["timeout"])
        result = {
            "kubeconfig": str(site.kubeconfig),
            "server": outcome.server,
            "nodes": outcome.after["nodes"],
            "version": f"v{control_plane.KUBERNETES}",
            "workload_image": image_build.WORKLOAD,
            "kubectl": str(programs.kubectl(outcome.cache)),
            "created": outcome.created,
        }
    if task.diff:
        result["diff"] = {"before": outcome.before, "after": outcome.after}
    seconds = {f"{phase}_seconds": round(value, 2) for phase, value in outcome.seconds.items()}
    return {"changed": outcome.changed, **result, **seconds}


MODULE = Module(
    {
        "name": {"type": "str", "default": "scalebench"},
        "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
        "nodes": {"type": "int", "default": 1},
        "max_nodes": {"type": "int", "default": 0},
        "node_cpu": {"type": "raw", "default": "all"},
        "node_memory": {"type": "raw", "default": "all"},
        "node_boot_delay": {**DURATION, "default": 0},
        "node_idle_time": {**DURATION, "default": 30},
        "images": {"type": "list", "elements": "path", "default": []},
        "route_out": {"type": "bool", "default": False},
        "metrics_resolution": {**DURATION, "default": 15},
        "hpa_sync_period": {**DURATION, "default": 15},
        "timeout": {**DURATION, "default": 600},
        "cache_dir": {"type": "path", "default": "/var/cache/scalebench"},
        "state_dir": {"type": "path", "default": "/var/lib"},
    },
    run,
    # Not py-rattler: off Linux it is not installed, and the message about Linux must come first.
    requires=("kubernetes", "cryptography"),
    none_unless_named=_SETTINGS,
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
