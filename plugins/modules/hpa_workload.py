#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_workload
short_description: Put a benchmark's workload into a namespace of its own, or remove it
description:
  - Creates the namespace and applies the objects in it, all labelled C(scalebench.io/run).
  - It never adopts, changes or deletes a namespace or another cluster-wide object that the run did not create.
    Cluster-wide objects that it does create are deleted with the namespace. A CRD that exists is used as it is.
  - Objects that are Helm's install hooks are applied in Helm's order, and the task waits for their Jobs.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.connection
  - scalebench.kube.hpa_change
attributes:
  check_mode:
    description: Predicts changes by the server's dry run.
    support: full
  diff_mode:
    description: Shows each object before and after.
    support: full
options:
  state:
    description:
      - V(checked) only looks at the objects, and needs no cluster.
      - V(absent) deletes the namespaces that runs created and that match O(namespace) and O(run_id), and waits.
        It uncordons any node that such a run was draining.
    type: str
    choices: [checked, present, absent]
    default: present
  definition:
    description: Objects, as for M(scalebench.kube.manifest). With O(files) they must hold an HPA and its target.
    type: raw
  files:
    description: YAML or JSON files with more objects, on the host where the task runs.
    type: list
    elements: path
    default: []
  namespace:
    description: The run's namespace, to which the objects are moved. By default the one that they name, else C(fib).
    type: str
  run_id:
    description: The run. Required for O(state=present).
    type: str
  owner:
    description: Whose run it is. Without O(run_id), O(state=absent) refuses a namespace of another owner's.
    type: str
    default: ""
  scale_target:
    description: Where there are several HPAs, the target of the one to measure, such as C(Deployment/web).
    type: str
  needs_service:
    description: Whether the objects must hold a Service to send load to.
    type: bool
    default: true
  service:
    description: Where there are several Services, the one to send load to. By default a ClusterIP comes last.
    type: str
  port:
    description: Where the Service has several ports, the name or number of one.
    type: str
  job:
    description: A job that is to run in the namespace. It is only checked here.
    type: raw
  job_file:
    description: A file with that job.
    type: path
  secrets:
    description: Texts within the objects that no message, diff or result may show.
    type: list
    elements: str
  wait:
    description: For O(state=present), wait until the Deployments and StatefulSets are ready.
    type: bool
    default: false
  timeout:
    description:
      - Seconds for the whole task.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 600
"""

EXAMPLES = r"""
- name: Deploy the shop for a run
  scalebench.kube.hpa_workload:
    files: [/srv/shop/shop.yml]
    namespace: shop-bench
    run_id: nightly-42

- name: Remove what that run created
  scalebench.kube.hpa_workload:
    state: absent
    run_id: nightly-42
"""

RETURN = r"""
workload:
  description: The C(namespace), C(hpa), C(service) and C(port) to give to M(scalebench.kube.hpa_measure).
  returned: unless O(state=absent)
  type: dict
gpus:
  description: The C(resource), C(count), C(node_selectors) and C(tolerations) of a pod that asks for GPUs, else null.
  returned: unless O(state=absent)
  type: dict
objects:
  description: The kind and name of each object applied or deleted.
  returned: unless O(state=checked)
  type: list
  elements: str
"""

from dataclasses import asdict

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._bench.model import hpa_change
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._bench.workload.deployment import deploy
    from ..module_utils._bench.workload.manifests import check_job, describe, gather, gpus_of
    from ..module_utils._bench.workload.relocation import relocate
    from ..module_utils._bench.workload.removal import remove
    from ..module_utils._bench.workload.scaling import with_changed_hpa
    from ..module_utils._kube.admission import leave_users_to_openshift
    from ..module_utils._kube.apply import Applier
    from ..module_utils._kube.client import Client

    deadline = task.deadline(params["timeout"])
    given = {key: params[key] or None for key in ("namespace", "scale_target", "service", "port")}
    if params["state"] == "absent":
        applier = Applier(Client.from_params(params, task), deadline, given["namespace"])
        return remove(applier, params["run_id"], params["owner"])
    objects = gather(params["definition"], params["files"])
    warnings = relocate(objects, given["namespace"])
    objects = with_changed_hpa(objects, given["scale_target"], hpa_change.HpaChange(**params["hpa_change"] or {}))
    workload = describe(objects, needs_service=params["needs_service"], **given)
    if params["job"] or params["job_file"]:
        check_job(params["job"], params["job_file"], workload.namespace)
    gpus = gpus_of(objects, given["scale_target"])
    result: Result = {"changed": False, "workload": asdict(workload), "gpus": gpus}
    if params["state"] == "present":
        applier = Applier(Client.from_params(params, task), deadline, workload.namespace)
        leave_users_to_openshift(applier.client, objects, deadline)
        result |= deploy(applier, objects, params["run_id"], params["owner"], wait=params["wait"])
    return result | {"warnings": warnings + result.get("warnings", [])}


MODULE = Module(
    {
        "state": {"type": "str", "choices": ["checked", "present", "absent"], "default": "present"},
        "definition": {"type": "raw"},
        "files": {"type": "list", "elements": "path", "default": []},
        "namespace": {"type": "str"},
        "run_id": {"type": "str"},
        "owner": {"type": "str", "default": ""},
        "scale_target": {"type": "str"},
        "hpa_change": hpa_change.OPTION,
        "needs_service": {"type": "bool", "default": True},
        "service": {"type": "str"},
        "port": {"type": "str"},
        "job": {"type": "raw"},
        "job_file": {"type": "path"},
        "secrets": {"type": "list", "elements": "str", "no_log": True},
        "wait": {"type": "bool", "default": False},
        "timeout": {**DURATION, "default": 600},
        **CONNECTION_SPEC,
    },
    run,
    requires=REQUIRES,
    rules={"required_if": [("state", "present", ("run_id",))]},
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
