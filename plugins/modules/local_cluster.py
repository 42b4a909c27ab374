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
    description: How many nodes, from 1 to 8. Nodes can be added to a running cluster, but not taken away.
    type: int
    default: 1
  images:
    description:
      - Image archives to import on every node, from C(docker save) or in the OCI layout, plain or gzipped.
      - The paths are on the machine that runs the cluster. An archive is imported again only if its content changed.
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
  description: The nodes' names.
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


def run(params: Params, task: Task) -> Result:
    if params["state"] == "present":
        host.require_root()

    from ..module_utils._local import cluster, control_plane, image_build, programs
    from ..module_utils._local.settings import Settings
    from ..module_utils._local.site import Site

    site = Site(params["name"], Path(params["state_dir"]))
    result: Result = {}
    if params["state"] == "absent":
        outcome = cluster.absent(site, task, params["timeout"])
    else:
        settings = Settings(
            cache=Path(params["cache_dir"]).resolve(),
            nodes=params["nodes"],
            images=[Path(path).absolute() for path in params["images"]],
            route_out=params["route_out"],
            metrics_resolution=params["metrics_resolution"],
            hpa_sync_period=params["hpa_sync_period"],
        )
        outcome = cluster.present(site, settings, task, params["timeout"])
        result = {
            "kubeconfig": str(site.kubeconfig),
            "server": outcome.server,
            "nodes": outcome.after["nodes"],
            "version": f"v{control_plane.KUBERNETES}",
            "workload_image": image_build.WORKLOAD,
            "kubectl": str(programs.kubectl(settings.cache)),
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
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
