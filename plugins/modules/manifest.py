#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: manifest
short_description: Apply or delete Kubernetes objects, and wait for them
description:
  - Applies objects by server-side apply, or deletes them in the foreground.
  - Every object goes through the server's dry run first, so one that is malformed stops the task before any is changed.
    Only a custom resource whose CRD comes in the same task cannot be checked in advance.
  - YAML in a file or in text is read as kubectl reads it, so an unquoted C(12:30) is text and C(y) is true.
  - Namespaces and CRDs are applied first and deleted last.
  - The values of Secrets never appear in the result or the diff.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.connection
attributes:
  check_mode:
    description: Predicts changes by the server's dry run.
    support: full
  diff_mode:
    description: Shows each object before and after.
    support: full
options:
  definition:
    description:
      - An object, YAML or JSON text with any number of documents, a C(List), or a list of any of those.
      - For a template, pass the result of the P(ansible.builtin.template#lookup) lookup.
    type: raw
  src:
    description:
      - A YAML or JSON file of at most 16 MiB. It is not templated.
      - It is looked for on the controller as by M(ansible.builtin.copy), unless O(remote_src) is set.
    type: path
  remote_src:
    description: Read O(src) on the host where the task runs.
    type: bool
    default: false
  state:
    description: Whether the objects should exist.
    type: str
    choices: [present, absent]
    default: present
  namespace:
    description:
      - The namespace of objects that name none. By default that of the kubeconfig's context, else C(default).
      - An object that names a different one is an error.
    type: str
  wait:
    description:
      - Wait until the objects are ready, or gone.
      - Ready means rolled out for a Deployment, StatefulSet, ReplicaSet or DaemonSet, Ready or Succeeded for a Pod,
        Complete for a Job, an address for a LoadBalancer Service, Bound for a claim, Established for a CRD and
        Available for an APIService. Any other object is ready unless it is C(Reconciling), or has a C(Ready) condition
        that is not true or is about an older generation.
      - A custom resource whose CRD has a status subresource waits for its first status, until it is a minute old.
        It is then passed over with a warning, as is a Deployment whose rollout is paused.
      - A failed Pod or Job, a Deployment past its progress deadline, a CRD whose names are taken, or an object that is
        C(Stalled) fails the task at once.
    type: bool
    default: false
  timeout:
    description:
      - Seconds for the whole task.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 300
  field_manager:
    description: The name under which the server records the fields as ours.
    type: str
    default: scalebench
  force_conflicts:
    description: Take over fields that another manager has set to other values.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Roll out the shop and wait for it
  scalebench.kube.manifest:
    src: shop.yml
    namespace: shop
    wait: true

- name: Apply a template
  scalebench.kube.manifest:
    definition: "{{ lookup('ansible.builtin.template', 'shop.yml.j2') }}"

- name: Delete a namespace and wait until it is gone
  scalebench.kube.manifest:
    definition: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    state: absent
    wait: true
"""

RETURN = r"""
resources:
  description: One entry for each object, in the order in which they were handled.
  returned: on success, and when the wait fails
  type: list
  elements: dict
  contains:
    api_version:
      description: The object's API version.
      type: str
    kind:
      description: The object's kind.
      type: str
    namespace:
      description: The object's namespace, or null.
      type: str
    name:
      description: The object's name.
      type: str
    action:
      description: V(created), V(updated), V(deleted) or V(unchanged).
      type: str
    object:
      description: The object as last seen, or null when it is deleted.
      type: dict
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._kube.apply import Applier
    from ..module_utils._kube.client import Client
    from ..module_utils._kube.documents import objects_in
    from ..module_utils._kube.manifest import converge
    from ..module_utils._yaml import read_bytes

    src = params["src"]
    objects = objects_in(read_bytes(src) if src else params["definition"], src or "definition")
    deadline = task.deadline(params["timeout"])
    client = Client.from_params(params, task)
    applier = Applier(
        client, deadline, params["namespace"], params["field_manager"], params["force_conflicts"], can_force=True
    )
    return converge(applier, objects, present=params["state"] == "present", wait=params["wait"])


MODULE = Module(
    {
        "definition": {"type": "raw"},
        "src": {"type": "path"},
        "remote_src": {"type": "bool", "default": False},
        "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
        "namespace": {"type": "str"},
        "wait": {"type": "bool", "default": False},
        "timeout": {**DURATION, "default": 300},
        "field_manager": {"type": "str", "default": "scalebench"},
        "force_conflicts": {"type": "bool", "default": False},
        **CONNECTION_SPEC,
    },
    run,
    requires=REQUIRES,
    rules={"mutually_exclusive": [("definition", "src")], "required_one_of": [("definition", "src")]},
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
