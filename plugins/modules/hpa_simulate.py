#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_simulate
short_description: Predict a run with other HPA settings or other traffic, without a cluster
description:
  - Fits a model of the service to stored runs, and simulates the HPA's rules against it. C(docs/model.md) describes it.
  - It first replays the runs that it was fitted to, and reports that error. If the model does not fit, the task fails
    with the cause and the run that would help.
  - The same input always gives the same prediction.
author: scalebench.kube maintainers
extends_documentation_fragment: [scalebench.kube.simulation, scalebench.kube.traffic, scalebench.kube.objective]
options:
  change:
    description: Settings that replace those of the first run. What is not given stays as it is.
    type: dict
    suboptions:
      target_cpu:
        description: The target of the HPA's metric of CPU, in percent of the request.
        type: raw
      metric_targets:
        description: Targets by the metric's name. Each is a percentage or a quantity, as the present target is.
        type: dict
      min_replicas:
        description: Its C(minReplicas).
        type: int
      max_replicas:
        description: Its C(maxReplicas), at most 1000.
        type: int
      behavior:
        description: As in Kubernetes. Under C(scaleUp) and C(scaleDown), each key that you give replaces the HPA's.
        type: dict
      cpu_request:
        description: The CPU request that the target is a percentage of, such as V(250m). The limit stays as it is.
        type: str
"""

EXAMPLES = r"""
- name: What would a higher target and a shorter scale-down window do?
  scalebench.kube.hpa_simulate:
    runs: results/socks
    change:
      target_cpu: 80
      behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
  register: what_if

- name: Would the HPA as it is bear last year's sale, doubled?
  scalebench.kube.hpa_simulate:
    runs: results/socks
    traffic: {file: sale.csv, scale: 2}
"""

RETURN = r"""
prediction:
  description:
    - By figure its C(median), and C(low) and C(high), between which nine of ten simulated runs lie.
    - The figures are C(pod_seconds), C(outside_objective_s), C(peak_replicas), C(core_hours_per_month) and, with
      prices, C(money_per_month).
    - C(outside_objective_s) is null, with a warning, if pods would get more load than the runs tell about.
  returned: success
  type: dict
  sample: {pod_seconds: {median: 612, low: 571, high: 668}}
current:
  description: The same for the first run's settings, under the same load.
  returned: success
  type: dict
fit:
  description: The model's C(parameters), its C(description) in sentences, the C(replays) of the runs, and C(notes).
  returned: success
  type: dict
fits:
  description: Whether a model fits the runs. If none does, the task fails and its message says why.
  returned: when the runs could be read
  type: bool
helpful_run:
  description:
    - A run that would let a model fit, or null. It has a C(change) of the HPA, or a C(load_factor) for the rates.
  returned: when no model fits
  type: dict
table:
  description: The lines that are shown.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._bench.model.objective import Criteria
from ..module_utils._bench.model.setting import options_of, read
from ..module_utils._bench.model.traffic import TrafficSettings
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._bench.output.prediction_table import of_prediction
    from ..module_utils._bench.plan.simulation import change_of, traffic_of
    from ..module_utils._bench.tune.fit import model_of
    from ..module_utils._bench.tune.prediction import reservations
    from ..module_utils._bench.tune.what_if import predict

    change, traffic = change_of(params), traffic_of(params, task)
    model = model_of(params["runs"], read(Criteria, params), task)
    traffic = traffic or model.traffic
    predictions = predict(model, [{}, change] if change else [{}], traffic, task)
    lines = of_prediction(dict(zip(("current", "changed"), predictions, strict=False)), model.fit)
    task.say("\n".join(["", *lines, ""]))
    return {
        "changed": False,
        "fits": True,
        "prediction": predictions[-1],
        "current": predictions[0],
        "fit": model.fit,
        "table": lines,
        "warnings": reservations(model.service, traffic, predictions[-1]),
    }


MODULE = Module(
    {
        "runs": {"type": "list", "elements": "path", "required": True},
        "change": {
            "type": "dict",
            "options": {
                "target_cpu": {"type": "raw"},
                "metric_targets": {"type": "dict"},
                "min_replicas": {"type": "int"},
                "max_replicas": {"type": "int"},
                "behavior": {"type": "dict"},
                "cpu_request": {"type": "str"},
            },
        },
        "stages": {"type": "list", "elements": "dict"},
        **options_of(TrafficSettings),
        **options_of(Criteria),
    },
    run,
    requires=("kubernetes", "numpy"),
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
