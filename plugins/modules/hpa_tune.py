#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_tune
short_description: Find the cheapest HPA settings that meet an objective, without a cluster
description:
  - Fits a model to stored runs as M(scalebench.kube.hpa_simulate) does, and simulates many settings with it.
  - Recommends the cheapest that meet the objective with a margin. If none does, it says what would, and does not fail.
  - All its figures are predictions. The playbook C(hpa_tune.yml) also proves them with real runs.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.simulation
  - scalebench.kube.traffic
  - scalebench.kube.objective
  - scalebench.kube.search
"""

EXAMPLES = r"""
- name: Find the cheapest settings for a day of production traffic
  scalebench.kube.hpa_tune:
    runs: results/socks
    traffic: {file: tuesday.csv, arrivals: poisson}
    objective_latency_ms: 300
    objective_window: 1m
    allowed_outside: 2m
    prices: {core_hour: 0.04, gib_hour: 0.005, currency: USD}
    limits: {min_replicas: 3}
  register: tuned

- name: Save the patch
  ansible.builtin.copy:
    content: "{{ tuned.tuning.patch | to_nice_yaml }}"
    dest: hpa-patch.yml
    mode: "0644"
  when: tuned.tuning.recommendation is not none
"""

RETURN = r"""
tuning:
  description: The result of the search.
  returned: success
  type: dict
  contains:
    recommendation:
      description:
        - Null if nothing meets the objective. Its C(change) is as the option of M(scalebench.kube.hpa_simulate), and
          empty if the current settings are the best.
        - It also has C(differences) in words, C(hpa_spec), C(prediction), and the C(chance) of meeting the objective
          with the margin.
      type: dict
    current:
      description: The same for the first run's settings.
      type: dict
    saving:
      description: The share of the current cost that the recommendation saves. Negative if it costs more.
      type: float
    patch:
      description: A merge patch for the HPA. A new CPU request is only in the C(change).
      type: dict
    candidates:
      description:
        - All that were tried, the cheapest first, each with C(change), C(cost) and C(outside_objective_s).
        - C(on_front) marks the front of cost against risk. C(meets_objective) is true only after a full simulation.
      type: list
      elements: dict
    cost_figure:
      description: What C(cost) is. V(money_per_month), or else V(core_hours_per_month), or else V(pod_seconds).
      type: str
    advice:
      description: What would meet the objective, if nothing does.
      type: list
      elements: str
    assumptions:
      description: What the costs and the recommendation rest on.
      type: list
      elements: str
    fit:
      description: As RV(scalebench.kube.hpa_simulate#module:fit).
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
from ..module_utils._bench.model.search import SearchSettings
from ..module_utils._bench.model.setting import options_of, read
from ..module_utils._bench.model.traffic import TrafficSettings
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._bench.output.prediction_table import of_tuning
    from ..module_utils._bench.plan.simulation import traffic_of
    from ..module_utils._bench.tune.fit import model_of
    from ..module_utils._bench.tune.search import Search

    settings, traffic = read(SearchSettings, params), traffic_of(params, task)
    model = model_of(params["runs"], read(Criteria, params), task)
    tuning = Search(model, traffic or model.traffic, settings, task).run()
    lines = of_tuning(tuning)
    task.say("\n".join(["", *lines, ""]))
    return {"changed": False, "fits": True, "tuning": tuning, "table": lines}


MODULE = Module(
    {
        "runs": {"type": "list", "elements": "path", "required": True},
        "stages": {"type": "list", "elements": "dict"},
        **options_of(TrafficSettings),
        **options_of(Criteria),
        **options_of(SearchSettings),
    },
    run,
    requires=("kubernetes", "numpy"),
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
