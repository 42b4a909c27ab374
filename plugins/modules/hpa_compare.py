#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_compare
short_description: Compare runs, and hold them against thresholds
description:
  - Analyses stored runs again from their records, and groups those whose settings are equal. Each figure of a group
    gets its median and a confidence interval, and each difference is called real, within the noise, or beyond what so
    few runs can tell.
  - Shows a table, and writes C(comparison.html), C(comparison.json) and C(junit.xml). It needs no cluster.
  - Invalid runs are named and left out. The task fails, after the files are written, if a threshold is not met or a
    group has no valid run.
author: scalebench.kube maintainers
requirements: [kubernetes, scipy, plotly, Jinja2]
extends_documentation_fragment: [scalebench.kube.objective]
attributes:
  check_mode:
    description: Returns everything and fails as it would, and writes nothing.
    support: full
  diff_mode:
    description: Names the files that are written.
    support: full
options:
  runs:
    description: Folders of runs, or folders that hold such folders, as a series does.
    type: list
    elements: path
    required: true
  baseline:
    description:
      - A stored run or series that each group is compared with. Without it, they are compared with the first group.
      - If it is a sweep, each group is compared with the one that has its settings.
    type: path
  dest:
    description: The folder for the files. By default the one in O(runs) or, if there are several, C(comparison).
    type: path
  thresholds:
    description: Limits on the median of each group. They do not apply to the baseline.
    type: list
    elements: dict
    default: []
    suboptions:
      figure:
        description: Such as V(first_served_s), V(outside_objective_s) or V(error_rate). C(docs/figures.md) lists all.
        type: str
        required: true
      stage:
        description:
          - The stage, from 1, whose step or disruption is meant.
          - Without it, the whole run is meant if it has the figure, and otherwise each rise of the load.
            V(scaled_down_s) and V(removing_s) then mean each fall, and a disruption's figure each disruption.
        type: int
      max:
        description:
          - The highest value that passes.
          - A time takes a unit, as in V(90s), V(2m) or V(250ms), and a share a percentage, as in V(1%).
            A bare number is in the figure's own unit.
        type: raw
      min:
        description: The lowest value that passes, written as O(thresholds[].max) is.
        type: raw
      max_increase:
        description:
          - How far the figure may lie above the baseline's, written as O(thresholds[].max) is.
          - For a share, V(1%) is one percentage point.
        type: raw
      max_increase_percent:
        description:
          - How far it may lie above, in percent of the baseline's value, such as V(20) or V(20%).
          - With O(thresholds[].max_increase), the wider of the two holds.
        type: raw
      allow_null:
        description:
          - By default a figure that is null in any run fails.
          - With V(true), a null counts as the worst value, and a check whose median is null is shown as skipped.
        type: bool
        default: false
  confidence:
    description: Of the intervals, and for calling a difference real. A share, such as V(0.9) or V(90%).
    type: raw
    default: 0.95
  ignore_settings:
    description: Settings that may differ within a group, such as V(metadata.build). C(*) is a wildcard.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Put two series side by side
  scalebench.kube.hpa_compare:
    runs: [results/before, results/after]
    dest: results/before-and-after

- name: Fail if scaling has become slower
  scalebench.kube.hpa_compare:
    runs: results/nightly
    baseline: baselines/release
    thresholds:
      - {figure: first_served_s, max: 60s}
      - {figure: outside_objective_s, max_increase: 15s, max_increase_percent: 20%}
      - {figure: error_rate, max: 0.1%}
"""

RETURN = r"""
comparison:
  description:
    - The content of C(comparison.json), with C(passed), C(groups), C(left_out), the C(settings) that differ,
      C(figures), C(checks) and C(notes).
    - If the task fails, C(figures) is in the file alone.
  returned: when the runs could be read, also if a check failed
  type: dict
table:
  description: The lines of the table.
  returned: as RV(comparison)
  type: list
  elements: str
files:
  description: The paths of the three files.
  returned: as RV(comparison)
  type: list
  elements: str
"""

from pathlib import Path

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._bench.model.objective import Criteria
from ..module_utils._bench.model.setting import options_of, read
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._bench.compare.comparison import compare
    from ..module_utils._bench.output.comparison_files import default_directory, write_comparison
    from ..module_utils._bench.output.comparison_table import failure, table
    from ..module_utils._bench.output.files import COMPARISON_PAGE

    comparison = compare(
        params["runs"],
        task,
        baseline=params["baseline"],
        thresholds=params["thresholds"],
        confidence=params["confidence"],
        ignore_settings=params["ignore_settings"],
        given=read(Criteria, params),
    )
    directory = Path(params["dest"]).absolute() if params["dest"] else default_directory(params["runs"])
    written = write_comparison(comparison, directory, task)
    content = comparison.content
    lines = table(content)
    task.say("\n".join(["", *lines, "", f"Comparison: {directory / COMPARISON_PAGE}", ""]))
    result: Result = {"changed": bool(written.changed), "comparison": content, "table": lines, "files": written.paths}
    if task.diff:
        result["diff"] = written.diff
    if content["passed"]:
        return result
    # Ansible prints all of a failed result, and the figures would fill thousands of lines.
    brief = {key: value for key, value in content.items() if key != "figures"}
    return result | {"comparison": brief, "failed": True, "msg": failure(content)}


MODULE = Module(
    {
        "runs": {"type": "list", "elements": "path", "required": True},
        "baseline": {"type": "path"},
        "dest": {"type": "path"},
        "thresholds": {
            "type": "list",
            "elements": "dict",
            "default": [],
            "options": {
                "figure": {"type": "str", "required": True},
                "stage": {"type": "int"},
                **{name: {"type": "raw"} for name in ("max", "min", "max_increase", "max_increase_percent")},
                "allow_null": {"type": "bool", "default": False},
            },
        },
        "confidence": {"type": "raw", "default": 0.95},
        "ignore_settings": {"type": "list", "elements": "str", "default": []},
        **options_of(Criteria),
    },
    run,
    requires=("kubernetes", "scipy", "plotly", "jinja2"),
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
