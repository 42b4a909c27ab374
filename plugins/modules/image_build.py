#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: image_build
short_description: Build a folder into an image with Cloud Build, unless it has been built already
description:
  - Uploads the folder, builds it with Docker on Cloud Build, and pushes the image to Artifact Registry.
  - The image also gets a tag C(src-<hash>) of the files and O(build_args). Where that tag exists nothing is built,
    whichever machine built it, and the tag of O(image) is moved there if need be.
  - A build of the same source that is under way is waited for. A failed build's error quotes the end of its log.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.google
requirements:
  - pathspec >= 0.12
attributes:
  check_mode:
    description: Says whether it would build. It uploads nothing.
    support: full
  diff_mode:
    description: Shows the digest that the tag points to, before and after.
    support: full
options:
  src:
    description:
      - The folder, on the host where the task runs. On the controller it is looked for as by M(ansible.builtin.copy).
      - As with gcloud, what its C(.gcloudignore) lists is not uploaded; without one, what its C(.gitignore) lists,
        and C(.git). Links are uploaded as links. At most 512 MiB and 100,000 files may remain.
    type: path
  image:
    description: The image, as C(LOCATION-docker.pkg.dev/PROJECT/REPOSITORY/NAME), with a tag or else C(latest).
    type: str
    required: true
  dockerfile:
    description: The Dockerfile's path in the folder.
    type: str
    default: Dockerfile
  build_args:
    description: Values for the Dockerfile's C(ARG)s. Whoever can see the build or the image can read them.
    type: dict
    default: {}
  force:
    description: Build even if nothing has changed, as for a newer base image.
    type: bool
    default: false
  wait:
    description: Wait for the build. Otherwise the task returns once it has started, with RV(build_id).
    type: bool
    default: true
  build_id:
    description: Wait for this build, which an earlier task started, in place of building O(src).
    type: str
  location:
    description: Where the build runs, V(global) or a region.
    type: str
    default: global
  bucket:
    description:
      - The project's bucket for the source, which is deleted after the build, and for the log, which stays.
      - By default gcloud's, C(PROJECT_cloudbuild). It is created if need be.
    type: str
  service_account:
    description: The address of the account that runs the build. By default the project's choice.
    type: str
  labels:
    description: Labels for a bucket that the task creates. The build gets each as a tag, C(key.value).
    type: dict
    default: {}
  timeout:
    description:
      - Seconds for the whole task. After them the build goes on, and the same task picks it up.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 3600
seealso:
  - module: scalebench.kube.artifact_repository
"""

EXAMPLES = r"""
- name: Build the shop
  scalebench.kube.image_build:
    src: shop
    image: us-central1-docker.pkg.dev/my-project/shop/web:v1
    build_args: {PYTHON: "3.12"}
  register: web

- name: Start a build, to do something else meanwhile
  scalebench.kube.image_build:
    src: search
    image: us-central1-docker.pkg.dev/my-project/shop/search
    wait: false
  register: search

- name: Wait for it
  scalebench.kube.image_build:
    image: "{{ search.image }}"
    build_id: "{{ search.build_id }}"
  when: search.build_id is not none
"""

RETURN = r"""
image:
  description: The image with its tag.
  returned: success
  type: str
digest:
  description: The image's digest. Null while it is not built.
  returned: success
  type: str
reference:
  description: The image by its digest, for a manifest. Null while it is not built.
  returned: success
  type: str
  sample: us-central1-docker.pkg.dev/my-project/shop/web@sha256:5b0bcabd1ed22e9f...
built:
  description: Whether the task started a build, or found one running.
  returned: success
  type: bool
build_id:
  description: The build's id, or null.
  returned: on success, and when the build fails
  type: str
log_url:
  description: The build's page in Google's console, or null.
  returned: on success, and when the build fails
  type: str
log:
  description: The last 40 lines of the log.
  returned: when the build fails
  type: list
  elements: str
error_kind:
  description: The kind of failure.
  returned: failure
  type: str
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._google.errors import classified
from ..module_utils._google.options import GOOGLE_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task


@classified()
def run(params: Params, task: Task) -> Result:
    from ..module_utils._google.client import Client
    from ..module_utils._google.images.image_build import ImageBuild

    build = ImageBuild(Client.from_params(params, task), params)
    result = build.run()
    if task.diff and result["changed"]:
        before, after = {result["image"]: build.before}, {result["image"]: result["digest"] or "a new image"}
        result["diff"] = {"before": before if build.before else {}, "after": after}
    return result


MODULE = Module(
    {
        "src": {"type": "path"},
        "image": {"type": "str", "required": True},
        "dockerfile": {"type": "str", "default": "Dockerfile"},
        "build_args": {"type": "dict", "default": {}},
        "force": {"type": "bool", "default": False},
        "wait": {"type": "bool", "default": True},
        "build_id": {"type": "str"},
        "location": {"type": "str", "default": "global"},
        "bucket": {"type": "str"},
        "service_account": {"type": "str"},
        "labels": {"type": "dict", "default": {}},
        "timeout": {**DURATION, "default": 3600},
        **GOOGLE_SPEC,
    },
    run,
    requires=(*REQUIRES, "pathspec"),
    rules={"mutually_exclusive": [("src", "build_id")]},
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
