#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_measure
short_description: Load a workload and record how its autoscaler answers
description:
  - Waits until the workload answers, its HPA has metrics and its replicas are at the HPA's minimum, or steady if it is
    O(deployed). Then it sends the load and writes C(record.ndjson), with the load of each second and every change of
    the scale target, the HPA, the pods and the nodes.
  - It changes nothing in the cluster, unless a stage drains or evicts or the load comes from pods.
    M(scalebench.kube.hpa_report) judges the record and makes samples of it.
  - Where O(run_dir) already holds a whole record with the same settings, it does nothing.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.connection
  - scalebench.kube.guard
  - scalebench.kube.load
  - scalebench.kube.request
  - scalebench.kube.traffic
attributes:
  check_mode:
    description: Checks the options, and sends no load.
    support: full
  diff_mode:
    description: It only adds a new record.
    support: none
options:
  namespace:
    description: The namespace of the HPA.
    type: str
    required: true
  hpa:
    description: The name of the HPA, or of a KEDA ScaledObject. Its scale target is what is watched.
    type: str
    required: true
  deployed:
    description:
      - Whether the workload was running before, perhaps with other traffic.
      - The load then starts from the replicas that the HPA's reading calls for, also above its minimum. A workload
        that does not answer fails within seconds.
    type: bool
    default: false
  hpa_spec:
    description: Stop and fail if the HPA's spec is ever not this one, as M(scalebench.kube.hpa_deployed) returns it.
    type: dict
  service:
    description: The Service to send load to. Required without O(url). A ClusterIP is used where it answers.
    type: str
  port:
    description: Where the Service has several ports, the name or number of one.
    type: str
  load_from:
    description:
      - Where the load comes from.
      - V(hosts) and V(pods) run Locust workers elsewhere. Their messages travel over SSH or through the API server, so
        they open no port to others and need no way to this machine.
      - V(pods) makes a Job in O(namespace) for as long as the task runs, on nodes without pods of the workload.
    type: str
    choices: [controller, hosts, pods]
    default: controller
  load_workers:
    description: Processes that send load, each on one core. On each machine, or in all for V(pods). At most 100 in all.
    type: int
    default: 1
  load_hosts:
    description: For V(hosts), the RV(scalebench.kube.hpa_load_host#module:host) of each.
    type: list
    elements: dict
    suboptions:
      name:
        description: The host's name in the record.
        type: str
        required: true
      ssh:
        description: The command that runs its last argument in the host's shell. Empty for this machine.
        type: list
        elements: str
        required: true
      python:
        description: The host's Python.
        type: str
        default: python3
  load_image:
    description: For V(pods), an image with Locust. By default C(docker.io/locustio/locust) in this machine's version.
    type: str
  load_node_selectors:
    description: For V(pods), labels that their nodes must have. Equal C(NoSchedule) taints are tolerated.
    type: dict
  ready_timeout:
    description: How long to wait for the steady state, in seconds or such as V(10m).
    type: raw
    default: 600
  tail_timeout:
    description:
      - How long to keep watching after the load, until the pods and nodes are back at their first number, in seconds
        or such as V(10m). They count in the run's cost. If they are not seen to be back, that is a lower bound.
    type: raw
    default: 0
  max_nodes:
    description: The steady state also needs at most this many nodes, as the cluster had before an earlier run.
    type: int
  start_delay:
    description: The time between the steady state and the load, to vary where in the HPA's sync period the load begins.
    type: raw
    default: 0
  start_delay_period:
    description:
      - Says that O(start_delay) was drawn at random from 0 to this time, in seconds or such as V(15s).
      - If the metrics API's readings show a longer resolution, the delay is stretched to that, up to 2 minutes. So
        repeats do not all begin at the same point between two scrapes.
    type: raw
  run_dir:
    description: The folder for the record.
    type: path
    required: true
  run_id:
    description: The run's id. By default the name of O(run_dir).
    type: str
  owner:
    description: The C(owner) of the samples.
    type: str
    default: ""
  metadata:
    description: Metadata for every sample.
    type: dict
    default: {}
  settings:
    description: More settings to keep in the record's first line. Runs that differ in one are not compared as repeats.
    type: dict
    default: {}
  identity:
    description: Adjusts what makes two runs repeats of each other, for M(scalebench.kube.hpa_compare).
    type: dict
    suboptions:
      settings:
        description: Values that count in place of the settings of the same name. With null a setting does not count.
        type: dict
        default: {}
      ignored:
        description: Names that do not count, as in the C(ignore_settings) of M(scalebench.kube.hpa_compare).
        type: list
        elements: str
        default: []
"""

EXAMPLES = r"""
- name: Measure an HPA that is already deployed
  scalebench.kube.hpa_measure:
    namespace: shop
    hpa: web
    deployed: true
    guard_error_rate: 5%
    url: http://shop.example.com/search?q=socks
    stages:
      - {duration: 1m, rate: 5}
      - {duration: 5m, rate: 200}
    run_dir: results/socks

- name: Replay two hours of a Grafana export in ten minutes, with a peak of 200 requests a second
  scalebench.kube.hpa_measure:
    namespace: shop
    hpa: web
    deployed: true
    service: web
    traffic: {file: friday.csv, start: "2026-03-13 18:00", duration: 2h, speed: 12, peak: 200}
    run_dir: results/friday
"""

RETURN = r"""
record:
  description: The path of the record.
  returned: success
  type: str
nodes:
  description: How many nodes the cluster had in the steady state.
  returned: when load was sent
  type: int
traffic_read_as:
  description: How the file was read, with its points, unit, peak and duration.
  returned: with O(traffic)
  type: str
guard_tripped:
  description: True, with the limit that was passed in the message.
  returned: when the guard stopped the load
  type: bool
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._bench.load.options import LOAD_SPEC
from ..module_utils._bench.model.guard import GuardLimits
from ..module_utils._bench.model.request import Request
from ..module_utils._bench.model.setting import options_of
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._bench.model.record import FILE_NAME
    from ..module_utils._bench.run.job import already_measured, job_of
    from ..module_utils._bench.run.measure import Measurement
    from ..module_utils._kube.client import Client

    job = job_of(params)
    changed = not already_measured(job)
    result = {"changed": changed, "record": str(job.directory / FILE_NAME)}
    if job.traffic_read_as:
        task.say(job.traffic_read_as)
        result["traffic_read_as"] = job.traffic_read_as
    if changed and not task.check_mode:
        result["nodes"] = Measurement(Client.from_params(params, task), job).run()
    return result


MODULE = Module(
    {
        "namespace": {"type": "str", "required": True},
        "hpa": {"type": "str", "required": True},
        "deployed": {"type": "bool", "default": False},
        "hpa_spec": {"type": "dict"},
        "service": {"type": "str"},
        "port": {"type": "str"},
        "load_from": {"type": "str", "choices": ["controller", "hosts", "pods"], "default": "controller"},
        "load_workers": {"type": "int", "default": 1},
        "load_hosts": {
            "type": "list",
            "elements": "dict",
            "options": {
                "name": {"type": "str", "required": True},
                "ssh": {"type": "list", "elements": "str", "required": True},
                "python": {"type": "str", "default": "python3"},
            },
        },
        "load_image": {"type": "str"},
        "load_node_selectors": {"type": "dict"},
        "ready_timeout": {**DURATION, "default": 600},
        "tail_timeout": {**DURATION, "default": 0},
        "max_nodes": {"type": "int"},
        "start_delay": {**DURATION, "default": 0},
        "start_delay_period": DURATION,
        "run_dir": {"type": "path", "required": True},
        "run_id": {"type": "str"},
        "owner": {"type": "str", "default": ""},
        "metadata": {"type": "dict", "default": {}},
        "settings": {"type": "dict", "default": {}},
        "identity": {
            "type": "dict",
            "options": {
                "settings": {"type": "dict", "default": {}},
                "ignored": {"type": "list", "elements": "str", "default": []},
            },
        },
        **LOAD_SPEC,
        **options_of(GuardLimits),
        **options_of(Request),
        **CONNECTION_SPEC,
    },
    run,
    requires=(*REQUIRES, "locust"),
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
