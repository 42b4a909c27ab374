#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_report
short_description: Make a run's report, summary and samples from its record
description:
  - Writes C(report.html), C(summary.json), C(perfkitbenchmarker_results.json) and C(samples.csv) beside the record,
    and shows a short table. It needs no cluster, and works on the record of a run that was killed.
  - An invalid run does not fail the task. Look at RV(summary).
author: scalebench.kube maintainers
requirements: [kubernetes, numpy, plotly, Jinja2]
extends_documentation_fragment: [scalebench.kube.objective]
attributes:
  check_mode:
    description: Returns everything, and writes nothing.
    support: full
  diff_mode:
    description: Names the files that are written.
    support: full
options:
  run_dir:
    description: The folder that holds C(record.ndjson).
    type: path
    required: true
  full_samples:
    description: Return the samples of every second and every new pod as well. The files always hold them.
    type: bool
    default: false
  collapse_labels:
    description: In the JSON file, give metadata as PerfKitBenchmarker's C(labels) string and not as an object.
    type: bool
    default: true
  lifecycle:
    description: How long resources took to create and delete. Times that the record lacks are added to it.
    type: list
    elements: dict
    default: []
    suboptions:
      resource:
        description: The kind of resource, which becomes the sample's C(resource_type).
        type: str
        required: true
      phase:
        description: Whether this is its Time to Create, Time to Ready or Time to Delete.
        type: str
        choices: [create, ready, delete]
        required: true
      seconds:
        description: How long it took, in seconds or such as V(2m).
        type: raw
        required: true
"""

EXAMPLES = r"""
- name: Make the files of a cancelled run
  scalebench.kube.hpa_report:
    run_dir: results/20261225-101500-3fa1
  register: report

- name: Judge a stored run by a stricter objective
  scalebench.kube.hpa_report:
    run_dir: results/20261225-101500-3fa1
    objective_latency_ms: 200
    objective_percentile: 99
"""

RETURN = r"""
summary:
  description:
    - The content of C(summary.json), with C(valid) and C(invalid_reasons).
    - Beside a figure that is null, C(reasons) says why in a sentence and C(reason_codes) with a code.
  returned: success
  type: dict
samples:
  description: The headline samples, each with C(metric), C(value), C(unit), C(timestamp) and C(metadata).
  returned: success
  type: list
  elements: dict
table:
  description: The lines of the table.
  returned: success
  type: list
  elements: str
files:
  description: The paths of the four files.
  returned: success
  type: list
  elements: str
"""

from pathlib import Path

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._bench.model.objective import Criteria
from ..module_utils._bench.model.setting import options_of, read
from ..module_utils._options import DURATION
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._bench.output.files import REPORT
    from ..module_utils._bench.output.report import report
    from ..module_utils._bench.output.run_table import table

    directory = Path(params["run_dir"])
    made = report(
        directory,
        params["lifecycle"],
        task,
        collapse_labels=params["collapse_labels"],
        full_samples=params["full_samples"],
        given=read(Criteria, params),
    )
    lines = table(made.summary)
    task.say("\n".join(["", *lines, "", f"Results: {directory}", f"Report:  {directory / REPORT}", ""]))
    result: Result = {
        "changed": bool(made.written.changed),
        "summary": made.summary,
        "samples": made.samples,
        "table": lines,
        "files": made.written.paths,
    }
    if task.diff:
        result["diff"] = made.written.diff
    return result


MODULE = Module(
    {
        "run_dir": {"type": "path", "required": True},
        "full_samples": {"type": "bool", "default": False},
        "collapse_labels": {"type": "bool", "default": True},
        "lifecycle": {
            "type": "list",
            "elements": "dict",
            "default": [],
            "options": {
                "resource": {"type": "str", "required": True},
                "phase": {"type": "str", "choices": ["create", "ready", "delete"], "required": True},
                "seconds": {**DURATION, "required": True},
            },
        },
        **options_of(Criteria),
    },
    run,
    requires=("kubernetes", "numpy", "plotly", "jinja2"),
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
