#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_upload
short_description: Keep a run's files in a Cloud Storage bucket, and its samples in BigQuery
description:
  - Uploads the files of a run or a series that are new or have changed, and never replaces those of another run.
  - Appends each run's samples to a table in PerfKitBenchmarker's schema, once and all together. Those of an invalid run
    go there too, with the label C(valid:False).
  - Trouble with one of the two places fails the task, and does not keep the results from the other.
author: scalebench.kube maintainers
requirements: [kubernetes]
extends_documentation_fragment: [scalebench.kube.google]
attributes:
  check_mode:
    description: Says what would be uploaded and loaded.
    support: full
  diff_mode:
    description: Names the files and the runs.
    support: full
options:
  run_dir:
    description: The folder of a run or of a series. Its name becomes that of a folder in O(bucket).
    type: path
    required: true
  bucket:
    description: A bucket that exists, perhaps with a folder, such as C(my-results) or C(gs://my-results/hpa).
    type: str
  bigquery_table:
    description:
      - C(dataset.table), C(project.dataset.table) or C(project:dataset.table). The load jobs run in O(project).
      - The dataset must exist. The table is created if it does not.
    type: str
  state:
    description:
      - V(checked) is for before the run, and changes nothing. It fails unless the account may write to both places,
        the table fits, and the bucket has no results under the run's name yet.
    type: str
    choices: [present, checked]
    default: present
  timeout:
    description: Seconds for the whole task, or a duration such as V(90s) or V(10m).
    type: raw
    default: 3600
notes:
  - That a run is in the table is known from its load job, which BigQuery lists in O(project) for six months. So a run
    that is analysed again is not loaded again, nor is one whose rows were deleted. A table that was made anew gets it.
"""

EXAMPLES = r"""
- name: Keep a run
  scalebench.kube.hpa_upload:
    run_dir: results/20261225-101500-3fa1
    bucket: gs://my-results/hpa
    bigquery_table: samples_mart.results
"""

RETURN = r"""
url:
  description: The run's folder in the bucket. Null without O(bucket), or if the files did not all get there.
  returned: once the options are checked
  type: str
  sample: gs://my-results/hpa/20261225-101500-3fa1/
table:
  description: The table's full name. Null without O(bigquery_table), or if the samples did not all get there.
  returned: as RV(url)
  type: str
uploaded:
  description: The files that this task uploaded, from RV(url) on.
  returned: as RV(url)
  type: list
  elements: str
loaded:
  description: The folders' names of the runs whose samples this task loaded.
  returned: as RV(url)
  type: list
  elements: str
error_kind:
  description: The kind of failure.
  returned: failure
  type: str
"""

from dataclasses import asdict
from pathlib import Path

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._errors import InputError, ScalebenchError
from ..module_utils._google.errors import classified
from ..module_utils._google.options import GOOGLE_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task


@classified()
def run(params: Params, task: Task) -> Result:
    from ..module_utils._bench.output.upload import Outcome, Places, check, upload
    from ..module_utils._google.client import Client

    places, outcome = Places.parse(params), Outcome()
    if not (places.folder or places.table):
        raise InputError("Set bucket, bigquery_table or both.")
    if not params["run_dir"].strip():
        raise InputError("run_dir is empty. Give the folder of a run or a series.")

    def result() -> Result:
        return {"changed": bool(outcome.uploaded or outcome.loaded), **asdict(outcome)}

    work = check if params["state"] == "checked" else upload
    try:
        work(Client.from_params(params, task), Path(params["run_dir"]).resolve(), places, outcome)
    except ScalebenchError as error:
        error.details |= result()
        raise
    if work is upload and not task.check_mode:
        task.say("\n".join(f"Kept in {place}" for place in (outcome.url, outcome.table) if place))
    lines = [f"uploads {name}" for name in outcome.uploaded] + [f"loads {name}" for name in outcome.loaded]
    return result() | ({"diff": [{"prepared": line} for line in lines]} if task.diff else {})


MODULE = Module(
    {
        "run_dir": {"type": "path", "required": True},
        "bucket": {"type": "str"},
        "bigquery_table": {"type": "str"},
        "state": {"type": "str", "choices": ["present", "checked"], "default": "present"},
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
