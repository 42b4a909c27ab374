#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gke_teardown
short_description: Delete what benchmark runs left on Google Cloud, by their labels
description:
  - Finds in one region the clusters, disks and repositories that carry the labels of the role C(hpa_bench), with the
    builds and buckets of those repositories. It needs no file of the run.
  - A cluster's load balancers go before it, and the disks of its claims after it. A disk that Kubernetes did not
    provision, or would retain, stays.
  - If the API server fails during a GKE operation, it waits for the operation to end and tries again.
  - A disabled API counts as empty only if it is disabled in O(project), and not in another quota project.
  - When one deletion fails it goes on with the others, and then fails with a list of what is left.
  - It cannot tell a killed run from one that is still going. Check mode shows what it would delete.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.google
attributes:
  check_mode:
    description: Lists what it would delete, except for the load balancers and disks of a cluster that is still there.
    support: full
  diff_mode:
    description: Names each thing that goes.
    support: full
options:
  location:
    description: The region to search, or any of its zones.
    type: str
    required: true
  run_id:
    description: Only this run's, whoever owns it.
    type: str
  owner:
    description: Without O(run_id), whose runs go.
    type: str
  cluster:
    description: Only the cluster of this name, and what was made for it.
    type: str
  remove:
    description: V(clusters) with their load balancers and disks; V(images), that is repositories, builds and buckets.
    type: list
    elements: str
    choices: [clusters, images]
    default: [clusters, images]
  kubeconfig:
    description: A file from which to remove the deleted clusters' entries. By default the one that the roles write.
    type: path
    default: ~/.kube/scalebench
  warn_of_others:
    description: Warn of the runs' clusters that are left in the whole project, and of their repositories in the region.
    type: bool
    default: false
  timeout:
    description:
      - Seconds for the whole task. A quarter of them, and at most 300, are for a cluster's load balancers.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 3600
"""

EXAMPLES = r"""
- name: Delete all that the nightly runs left
  scalebench.kube.gke_teardown:
    location: us-central1
    owner: nightly
"""

RETURN = r"""
deleted:
  description: The kind and name of each thing that went.
  returned: always
  type: list
  elements: str
  sample: [Service fib/fib, cluster scalebench-20261225-101500-3fa1]
left:
  description: Each thing that should have gone, with the error.
  returned: always
  type: list
  elements: str
delete_seconds:
  description: How long the last cluster took to delete, or null.
  returned: always
  type: float
error_kind:
  description: The kind of the first failure.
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
    from ..module_utils._google.client import Client
    from ..module_utils._google.teardown import Scope, Teardown

    scope = Scope.of(params["location"], params["run_id"], params["owner"], params["cluster"])
    teardown = Teardown(Client.from_params(params, task), scope, params["kubeconfig"])
    return teardown.run(params["remove"], params["warn_of_others"])


MODULE = Module(
    {
        "location": {"type": "str", "required": True},
        "run_id": {"type": "str"},
        "owner": {"type": "str"},
        "cluster": {"type": "str"},
        "remove": {
            "type": "list",
            "elements": "str",
            "choices": ["clusters", "images"],
            "default": ["clusters", "images"],
        },
        "kubeconfig": {"type": "path", "default": "~/.kube/scalebench"},
        "warn_of_others": {"type": "bool", "default": False},
        "timeout": {**DURATION, "default": 3600},
        **GOOGLE_SPEC,
    },
    run,
    requires=(*REQUIRES, "kubernetes"),
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
