#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gke_disk_labels
short_description: Label the Compute Engine disks behind a cluster's claims
description:
  - Adds labels to the zonal or regional disk of each PersistentVolumeClaim, and keeps the disk's other labels.
  - GKE copies a cluster's labels to such disks only about once an hour, so a short run's disks would be billed without.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.connection
  - scalebench.kube.google
attributes:
  check_mode:
    description: Reads the disks, and changes none.
    support: full
  diff_mode:
    description: Shows each disk's labels before and after.
    support: full
options:
  labels:
    description: The labels that each disk must have.
    type: dict
    required: true
  namespace:
    description: Only the claims of this namespace. By default those of all.
    type: str
  label_selectors:
    description: Only the claims that match all of these.
    type: list
    elements: str
    default: []
  timeout:
    description:
      - Seconds for the whole task.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 600
"""

EXAMPLES = r"""
- name: Bill the database's disks to the team
  scalebench.kube.gke_disk_labels:
    kubeconfig: "{{ cluster.kubeconfig }}"
    namespace: shop
    label_selectors: [app=database]
    labels: {team: shop}
"""

RETURN = r"""
disks:
  description: For each disk its C(claim), C(name), C(location), all its C(labels), and whether they C(changed).
  returned: once the claims are listed
  type: list
  elements: dict
passed_over:
  description:
    - The other claims, each with C(claim) and C(reason).
    - The reason is V(unbound), V(disk_gone), or V(no_disk) where the volume names no disk and its place.
  returned: once the claims are listed
  type: list
  elements: dict
error_kind:
  description: The kind of failure.
  returned: failure
  type: str
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._errors import InputError, ScalebenchError
from ..module_utils._google.errors import classified
from ..module_utils._google.options import GOOGLE_SPEC, REQUIRES
from ..module_utils._kube.options import CONNECTION_SPEC
from ..module_utils._options import DURATION
from ..module_utils._task import Task


@classified()
def run(params: Params, task: Task) -> Result:
    from ..module_utils._google.client import Client as Google
    from ..module_utils._google.gke.volumes import label_disks
    from ..module_utils._google.names import check_labels
    from ..module_utils._kube.client import Client as Kube

    if not (labels := check_labels("labels", params["labels"] or {})):
        raise InputError("labels must hold a label.")
    google, kube = Google.from_params(params, task), Kube.from_params(params, task)
    result: Result = {"changed": False, "disks": [], "passed_over": []}
    try:
        label_disks(google, kube, labels, params["namespace"], ",".join(params["label_selectors"]), result)
    except ScalebenchError as error:
        error.details |= result
        raise
    return result


MODULE = Module(
    {
        "labels": {"type": "dict", "required": True},
        "namespace": {"type": "str"},
        "label_selectors": {"type": "list", "elements": "str", "default": []},
        "timeout": {**DURATION, "default": 600},
        **CONNECTION_SPEC,
        **GOOGLE_SPEC,
    },
    run,
    requires=(*REQUIRES, "kubernetes"),
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
