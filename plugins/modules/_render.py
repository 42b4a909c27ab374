#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _render
short_description: Render a Helm chart or a kustomization
description:
  - It is private to the role C(hpa_bench), and may change in any release. Its result may hold secrets.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.connection
attributes:
  check_mode:
    description: It changes nothing.
    support: full
  diff_mode:
    description: It changes nothing.
    support: none
options:
  chart:
    description: The C(source), C(version), C(repository), C(release), C(namespace) and C(values) of a chart.
    type: dict
  ask_cluster:
    description: Whether the chart sees the cluster's version and APIs. Otherwise it needs no cluster.
    type: bool
    default: false
  kustomization:
    description: The folder of a kustomization.
    type: path
"""

EXAMPLES = r"""
- name: Render an overlay
  scalebench.kube._render:
    kustomization: deploy/overlays/staging
"""

RETURN = r"""
objects:
  description: The objects, without the hooks that an installation does not run.
  returned: success
  type: list
  elements: dict
stable:
  description: The same, without the text that changes from one rendering to the next.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._task import Task

_TIMEOUT_SECONDS = 600


def run(params: Params, task: Task) -> Result:
    from ..module_utils._bench.workload import rendering
    from ..module_utils._kube.client import Client
    from ..module_utils._local.wait import Waiter

    waiter = Waiter(task, _TIMEOUT_SECONDS)
    if params["kustomization"]:
        objects = rendering.of_kustomization(params["kustomization"], waiter)
        return {"changed": False, "objects": objects, "stable": objects}
    capabilities = rendering.ASSUMED
    if params["ask_cluster"]:
        capabilities = rendering.capabilities_of(Client.from_params(params, task), waiter.deadline)
    chart = rendering.Chart(**params["chart"])
    objects, again = (rendering.of_chart(chart, capabilities, waiter) for _ in range(2))
    return {"changed": False, "objects": objects, "stable": rendering.common(objects, again)}


MODULE = Module(
    {
        "chart": {"type": "dict"},
        "ask_cluster": {"type": "bool", "default": False},
        "kustomization": {"type": "path"},
        **CONNECTION_SPEC,
    },
    run,
    requires=REQUIRES,
    rules={"required_one_of": [("chart", "kustomization")], "mutually_exclusive": [("chart", "kustomization")]},
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
