#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: job_wait
short_description: Wait for Kubernetes jobs of any kind to end
description:
  - Waits for one job, or for all that match a selector, over one watch and under one deadline.
    It knows how the common kinds end, and takes rules for any other.
  - A failed job fails the task at once, with its reason, its warning events and its failed pods' last log lines.
    A timeout says why the job is stuck.
  - A job that does not exist yet is waited for.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.connection
  - scalebench.kube.job_waiting
attributes:
  check_mode:
    description: Returns the jobs as they are now. It does not wait, and no job fails the task.
    support: full
  diff_mode:
    description: Changes nothing.
    support: none
options:
  api_version:
    description:
      - Such as C(kubeflow.org/v1). A known kind needs none, except Volcano's Job, which shares its name with
        that of Kubernetes.
    type: str
  kind:
    description: The kind of the jobs.
    type: str
    default: Job
  namespace:
    description: By default that of the kubeconfig's context, else C(default).
    type: str
  name:
    description: The job's name. Give this or O(label_selectors).
    type: str
  label_selectors:
    description: Wait for every job that matches all of these, including those that appear during the wait.
    type: list
    elements: str
  min_jobs:
    description: Go on waiting until at least this many jobs have matched O(label_selectors).
    type: int
    default: 1
  fail_fast:
    description: Fail as soon as one job fails or is deleted. Otherwise the task fails when the others have ended too.
    type: bool
    default: true
seealso:
  - module: scalebench.kube.job
"""

EXAMPLES = r"""
- name: Wait for a study
  scalebench.kube.job_wait:
    kind: StudyJob
    namespace: kubeflow
    name: random-example

- name: Wait for all 40 shards
  scalebench.kube.job_wait:
    label_selectors: [batch=nightly]
    min_jobs: 40
    timeout: 3600

- name: Wait for a kind that is not known
  scalebench.kube.job_wait:
    api_version: velero.io/v1
    kind: Backup
    namespace: velero
    name: before-upgrade
    success:
      - {field: status.phase, values: [Completed]}
    failure:
      - {field: status.phase, values: [Failed, PartiallyFailed, FailedValidation]}

- name: Wait until the training runs, or has run
  scalebench.kube.job_wait:
    kind: PyTorchJob
    name: resnet
    success:
      - condition: Running
      - condition: Succeeded
"""

RETURN = r"""
job:
  description: The job. Of several, the first that did not succeed, else the first by name. Null if there is none.
  returned: once the wait has begun
  type: dict
  contains:
    api_version:
      description: The job's API version.
      type: str
    kind:
      description: The job's kind.
      type: str
    namespace:
      description: The job's namespace.
      type: str
    name:
      description: The job's name.
      type: str
    uid:
      description: The job's UID.
      type: str
    outcome:
      description:
        - V(succeeded), V(failed), V(unfinished), V(deleted) before its end, or V(unselected) if its labels stopped
          matching before its end.
      type: str
    state:
      description: The last state, in the kind's own words, such as V(Running) or V(Complete).
      type: str
    reason:
      description: What the job says about that state, if anything.
      type: str
    timeline:
      description:
        - The last 100 changes of state, each with C(state), C(reason), the C(time) at which it was seen and the
          seconds C(elapsed) since the task began.
      type: list
      elements: dict
    failed_attempts:
      description: How many attempts have failed or were restarted, by the job's status and by RV(job.attempts).
      type: int
    attempts:
      description:
        - After a success that took retries, or any success with O(attempt_logs), up to ten of the job's pods, oldest
          first. Of several jobs, it is filled for the 20 with the most failed attempts.
        - Each has C(pod), C(phase), C(reason), C(exit_code), its containers' C(restarts) and, with O(attempt_logs),
          its last C(log) lines.
      type: list
      elements: dict
    events:
      description: After a failure or a timeout, the job's latest warning events.
      type: list
      elements: str
    pods:
      description:
        - After a failure or a timeout, up to three pods, each with C(name), C(reason), C(container), C(exit_code),
          its warning C(events) and its last C(log) lines.
      type: list
      elements: dict
    object:
      description: The job as last seen. With O(label_selectors), most of its spec is left out.
      type: dict
jobs:
  description: Every job, by name, as in RV(job) but without C(events), C(pods) and C(object).
  returned: once the wait has begun
  type: list
  elements: dict
counts:
  description: How many jobs have each outcome.
  returned: once the wait has begun
  type: dict
  sample: {succeeded: 39, failed: 1, deleted: 0, unselected: 0, unfinished: 0}
elapsed:
  description: Seconds that the task took.
  returned: once the wait has begun
  type: float
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._jobs.options import WAITING_SPEC
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._jobs.wait import wait_for_jobs

    return wait_for_jobs(params, task)


MODULE = Module(
    {
        "api_version": {"type": "str"},
        "kind": {"type": "str", "default": "Job"},
        "namespace": {"type": "str"},
        "name": {"type": "str"},
        "label_selectors": {"type": "list", "elements": "str"},
        "min_jobs": {"type": "int", "default": 1},
        "fail_fast": {"type": "bool", "default": True},
        **WAITING_SPEC,
        **CONNECTION_SPEC,
    },
    run,
    requires=REQUIRES,
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
