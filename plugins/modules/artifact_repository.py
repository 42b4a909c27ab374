#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: artifact_repository
short_description: Create or delete a Docker repository in Artifact Registry, and log Docker in
description:
  - Creates the repository or updates its description and labels, and returns the full name of an image in it.
  - A repository of another format is never changed or deleted.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.google
attributes:
  check_mode:
    description: Reads the repository and Docker's configuration, and changes neither.
    support: full
  diff_mode:
    description: Shows the repository before and after.
    support: full
options:
  name:
    description: The repository's name.
    type: str
    required: true
  location:
    description: A region, a zone of it, or V(us), V(europe) or V(asia).
    type: str
    required: true
  state:
    description: Whether the repository should exist. V(absent) deletes its images too.
    type: str
    choices: [present, absent]
    default: present
  description:
    description: The repository's description. By default it is left as it is.
    type: str
  labels:
    description: Labels that the repository must have. Others are kept.
    type: dict
    default: {}
  image:
    description: An image's name, with or without a tag, to return in full as RV(image).
    type: str
  docker_login:
    description:
      - Write a token for the registry into Docker's C(config.json), with mode 0600. It lasts at most an hour.
      - Each run renews the token, which does not count as a change. Other entries are kept, and a registry that
        has a credential helper is left to it.
    type: bool
    default: false
  docker_config:
    description: The folder of that file. By default E(DOCKER_CONFIG), else C(~/.docker).
    type: path
  timeout:
    description:
      - Seconds for the whole task.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 600
seealso:
  - module: scalebench.kube.image_build
"""

EXAMPLES = r"""
- name: Have a repository, and be able to push to it
  scalebench.kube.artifact_repository:
    name: shop
    location: us-central1
    image: web:v1
    docker_login: true
  register: repository

- name: Delete it with its images
  scalebench.kube.artifact_repository:
    name: shop
    location: us-central1
    state: absent
"""

RETURN = r"""
existed:
  description: Whether the repository was there before the task.
  returned: success
  type: bool
url:
  description: What the names of its images begin with.
  returned: success
  type: str
  sample: us-central1-docker.pkg.dev/my-project/shop
registry:
  description: The registry's host.
  returned: success
  type: str
image:
  description: The full name of O(image), or null.
  returned: success
  type: str
  sample: us-central1-docker.pkg.dev/my-project/shop/web:v1
labels:
  description: All of the repository's labels.
  returned: success
  type: dict
error_kind:
  description: The kind of failure.
  returned: failure
  type: str
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._errors import InputError
from ..module_utils._google.errors import classified
from ..module_utils._google.options import GOOGLE_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task


@classified()
def run(params: Params, task: Task) -> Result:
    from ..module_utils._google.client import Client
    from ..module_utils._google.images.docker_login import DockerConfig
    from ..module_utils._google.images.registry import Repository, converge
    from ..module_utils._google.names import check_labels

    present = params["state"] == "present"
    if params["docker_login"] and not present:
        raise InputError("docker_login goes with state present.")
    client = Client.from_params(params, task)
    repository = Repository.named(client.project, params["location"], params["name"])
    image = repository.image(params["image"]) if params["image"] else None
    wanted = {"description": params["description"], "labels": check_labels("labels", params["labels"])}
    docker = DockerConfig(params["docker_config"], repository.host) if params["docker_login"] else None
    before, after = converge(client, repository, wanted if present else None)
    logged_in = bool(docker and docker.log_in(None if task.check_mode else client.token()))
    return {
        "changed": before != after or logged_in,
        "existed": bool(before),
        "url": repository.url,
        "registry": repository.host,
        "image": image,
        "labels": after.get("labels", {}),
    } | ({"diff": {"before": before, "after": after}} if task.diff else {})


MODULE = Module(
    {
        "name": {"type": "str", "required": True},
        "location": {"type": "str", "required": True},
        "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
        "description": {"type": "str"},
        "labels": {"type": "dict", "default": {}},
        "image": {"type": "str"},
        "docker_login": {"type": "bool", "default": False},
        "docker_config": {"type": "path"},
        "timeout": {**DURATION, "default": 600},
        **GOOGLE_SPEC,
    },
    run,
    requires=REQUIRES,
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
