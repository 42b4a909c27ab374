#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_deployed
short_description: Find a deployed service to measure, change its HPA for a run, or put that back
description:
  - Wherever this page says HPA, it may also be a KEDA ScaledObject.
  - Finds an HPA's scale target, the Service in front of its pods, and that Service's port. For that it only reads.
  - With O(hpa_change) it also changes the HPA, and keeps the original spec in the annotation
    C(scalebench.io/original). A later change by the same run starts from that original.
  - It refuses an HPA that another run has changed, and does not change one that someone has edited since this run did.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.connection
  - scalebench.kube.hpa_change
attributes:
  check_mode:
    description: Predicts changes by the server's dry run.
    support: full
  diff_mode:
    description: Shows the HPA's spec before and after.
    support: full
options:
  state:
    description:
      - V(prepared) finds the workload, and makes any O(hpa_change).
      - V(restored) puts back each field that a run changed, unless someone has edited it since. It also uncordons
        any node that a run in O(namespace) was draining.
    type: str
    choices: [prepared, restored]
    default: prepared
  namespace:
    description: The namespace of the HPA.
    type: str
    required: true
  hpa:
    description: The name of the HPA.
    type: str
    required: true
  needs_service:
    description: Whether to find a Service. Load that goes to a URL needs none.
    type: bool
    default: true
  service:
    description: The Service, where several select the pods, or where the load is to go through another.
    type: str
  port:
    description: Where the Service has several ports for HTTP, the name or number of one.
    type: str
  run_id:
    description: The run. Required with O(hpa_change). With it, O(state=restored) undoes only that run's change.
    type: str
  owner:
    description: Whose run it is. Without O(run_id), O(state=restored) refuses a change of another owner's.
    type: str
    default: ""
  timeout:
    description:
      - Seconds for the whole task.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 120
"""

EXAMPLES = r"""
- name: Find the checkout's scale target, Service and port
  scalebench.kube.hpa_deployed:
    namespace: shop
    hpa: checkout

- name: Measure the checkout at a lower target
  block:
    - name: Find it, and lower the target
      scalebench.kube.hpa_deployed:
        namespace: shop
        hpa: checkout
        hpa_change: {target_cpu: 50}
        run_id: lower-target
      register: checkout

    - name: Measure it
      scalebench.kube.hpa_measure:
        namespace: shop
        hpa: checkout
        service: "{{ checkout.workload.service }}"
        port: "{{ checkout.workload.port }}"
        hpa_spec: "{{ checkout.hpa_spec }}"
        deployed: true
        stages: [{duration: 1m, rate: 5}, {duration: 5m, rate: 200}]
        run_dir: results/lower-target
  always:
    - name: Put the HPA back
      scalebench.kube.hpa_deployed:
        namespace: shop
        hpa: checkout
        state: restored
        run_id: lower-target
"""

RETURN = r"""
workload:
  description: The C(namespace), C(hpa), C(service) and C(port) to give to M(scalebench.kube.hpa_measure).
  returned: for O(state=prepared)
  type: dict
target:
  description: The scale target, such as C(Deployment/checkout).
  returned: for O(state=prepared)
  type: str
hpa_spec:
  description: The HPA's spec, with any change.
  returned: for O(state=prepared)
  type: dict
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._bench.model import hpa_change
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._bench.run.deployed import Deployed
    from ..module_utils._bench.workload.manifests import Workload
    from ..module_utils._kube.client import Client

    workload = Workload(params["namespace"], params["hpa"], params["service"] or None, params["port"] or None)
    client, deadline = Client.from_params(params, task), task.deadline(params["timeout"])
    deployed = Deployed(client, workload, params["run_id"] or None, params["owner"], deadline)
    if params["state"] == "restored":
        return deployed.restore()
    change = hpa_change.HpaChange(**params["hpa_change"] or {})
    return deployed.prepare(change, needs_service=params["needs_service"])


MODULE = Module(
    {
        "state": {"type": "str", "choices": ["prepared", "restored"], "default": "prepared"},
        "namespace": {"type": "str", "required": True},
        "hpa": {"type": "str", "required": True},
        "needs_service": {"type": "bool", "default": True},
        "service": {"type": "str"},
        "port": {"type": "str"},
        "hpa_change": hpa_change.OPTION,
        "run_id": {"type": "str"},
        "owner": {"type": "str", "default": ""},
        "timeout": {**DURATION, "default": 120},
        **CONNECTION_SPEC,
    },
    run,
    requires=REQUIRES,
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
