#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: job
short_description: Run a job of any kind on Kubernetes, and wait for its end
description:
  - Creates a job, waits for it and deletes it. It knows how the common kinds end, and takes rules for any other.
  - A failed job fails the task at once, with its reason, its warning events and its failed pods' last log lines.
    A timeout says why the job is stuck.
  - The same definition again changes nothing and gives the existing job's outcome. With C(generateName) in place of
    a name, each run is a new job.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.connection
  - scalebench.kube.job_waiting
attributes:
  check_mode:
    description: Predicts changes by the server's dry run, and does not wait.
    support: full
  diff_mode:
    description: Shows the job before and after.
    support: full
options:
  definition:
    description: One job, as a dictionary or as YAML or JSON text.
    type: raw
  src:
    description:
      - A file that holds the job, of at most 16 MiB. It is not templated.
      - It is looked for on the controller as by M(ansible.builtin.copy), unless O(remote_src) is set.
    type: path
  remote_src:
    description: Read O(src) on the host where the task runs.
    type: bool
    default: false
  template:
    description: A Jinja template of the job, looked for on the controller as by M(ansible.builtin.template).
    type: path
  state:
    description: Whether the job should exist. Deletion is in the foreground, so it takes the job's pods too.
    type: str
    choices: [present, absent]
    default: present
  namespace:
    description: The namespace, if the job names none. By default that of the kubeconfig's context, else C(default).
    type: str
  wait:
    description: Wait until the job has ended, or until it and its pods are gone.
    type: bool
    default: true
  replace:
    description:
      - If the definition asks for other work than the existing job does, delete that job, running or not, and create
        the new one. Otherwise a change that cannot take effect is refused.
      - Labels, annotations and controls such as C(suspend) or C(parallelism) change in place either way.
    type: bool
    default: false
  rerun:
    description:
      - Whether to delete a job of this name that has ended, and run it anew. One that has not ended is awaited.
    type: str
    choices: [never, on_failure, always]
    default: never
  cleanup:
    description:
      - Whether to delete the job and its pods after the wait. V(always) includes a timeout; logs are read first.
      - The deletion gets what is left of O(timeout), and at least 60 seconds.
    type: str
    choices: [never, on_success, always]
    default: never
seealso:
  - module: scalebench.kube.job_wait
"""

EXAMPLES = r"""
- name: Migrate the database, again if it failed last time
  scalebench.kube.job:
    src: migrate.yml
    namespace: shop
    rerun: on_failure

- name: Train a model, in place of a job with other settings
  scalebench.kube.job:
    template: pytorchjob.yml.j2
    replace: true
    timeout: 7200

- name: Run a command and leave nothing behind
  scalebench.kube.job:
    definition:
      apiVersion: batch/v1
      kind: Job
      metadata: {generateName: seed-}
      spec:
        backoffLimit: 0
        template:
          spec:
            restartPolicy: Never
            containers: [{name: seed, image: "shop:1.4", args: [seed]}]
    cleanup: always

- name: Delete a job and wait until its pods are gone
  scalebench.kube.job:
    src: migrate.yml
    namespace: shop
    state: absent
"""

RETURN = r"""
action:
  description: V(created), V(updated), V(replaced), V(deleted) or V(unchanged).
  returned: once the cluster has been read
  type: str
cleaned_up:
  description: Whether O(cleanup) has deleted the job.
  returned: once the cluster has been read
  type: bool
elapsed:
  description: Seconds that the task took.
  returned: once the cluster has been read
  type: float
job:
  description: The job, as M(scalebench.kube.job_wait) returns it. Null with O(state=absent), or if it was refused.
  returned: once the cluster has been read
  type: dict
  sample: {name: seed-x7k2p, namespace: shop, outcome: succeeded, state: Complete, timeline: [], object: {}}
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._errors import InputError
from ..module_utils._jobs.options import WAITING_SPEC
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._task import Task

SOURCES = ("definition", "src", "template")


def run(params: Params, task: Task) -> Result:
    from ..module_utils._jobs.run import run_job
    from ..module_utils._kube.documents import objects_in
    from ..module_utils._yaml import read_bytes

    if params["template"]:
        raise InputError("template is rendered by the action plugin scalebench.kube.job, which has not run.")
    src = params["src"]
    objects = objects_in(read_bytes(src) if src else params["definition"], src or "definition", generate_name=True)
    return run_job(objects, params, task)


MODULE = Module(
    {
        "definition": {"type": "raw"},
        "src": {"type": "path"},
        "remote_src": {"type": "bool", "default": False},
        "template": {"type": "path"},
        "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
        "namespace": {"type": "str"},
        "wait": {"type": "bool", "default": True},
        "replace": {"type": "bool", "default": False},
        "rerun": {"type": "str", "choices": ["never", "on_failure", "always"], "default": "never"},
        "cleanup": {"type": "str", "choices": ["never", "on_success", "always"], "default": "never"},
        **WAITING_SPEC,
        **CONNECTION_SPEC,
    },
    run,
    requires=REQUIRES,
    rules={"mutually_exclusive": [SOURCES], "required_one_of": [SOURCES]},
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
