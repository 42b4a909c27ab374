#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_driver
short_description: Make a cluster's GPUs usable, or remove what was installed for that
description:
  - Looks at the cluster and installs what is missing. That is nothing on Autopilot, under the GPU Operator, where GKE
    installs the driver, or where someone else's installer or plugin is there. On other GKE nodes it is GKE's driver
    installer for their image. Elsewhere it is NVIDIA's device plugin, which needs the driver and NVIDIA's container
    toolkit on the nodes.
  - The DaemonSets are built in, have pinned images, and go to C(kube-system). A manifest can take their place.
  - A DaemonSet that an earlier call installed keeps its nodes, and each setting that this call does not name.
  - It does not wait for the GPUs. M(scalebench.kube.gpu_wait) does.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.connection
attributes:
  check_mode:
    description: Reports the choice, and predicts changes by the server's dry run.
    support: full
  diff_mode:
    description: Shows each object before and after.
    support: full
seealso:
  - module: scalebench.kube.gpu_wait
options:
  state:
    description:
      - V(absent) removes all that this module installed, whatever the other options say, and waits until it is gone.
      - It leaves a manifest's Namespaces and CRDs. A loaded driver and its settings stay until the node restarts.
    type: str
    choices: [present, absent]
    default: present
  installer:
    description: What to install, in place of the module's own choice.
    type: str
    choices: [auto, none, gke_cos, gke_ubuntu, device_plugin]
    default: auto
  resource:
    description: The name under which pods will ask for the GPUs. For another vendor's, give a manifest.
    type: str
    default: nvidia.com/gpu
  node_selectors:
    description:
      - The nodes to look at and to install on. By default all. A manifest keeps its own.
      - A list of label selectors such as C(pool=a100) or C(!spot), or labels as a dictionary. All must hold.
    type: raw
  driver_version:
    description:
      - Which driver the installer for Container-Optimized OS takes. At first V(default).
      - GKE has no V(latest) for Ubuntu. Such nodes get the default driver, and the task warns.
      - A node that has a driver keeps it.
    type: str
    choices: [default, latest]
  image:
    description: The image of the device plugin, for another version or a mirror. At first NVIDIA's v0.20.0.
    type: str
  mig_strategy:
    description: How the plugin offers MIG instances. V(mixed) if O(resource) is a MIG name, else at first V(none).
    type: str
    choices: [none, single, mixed]
  runtime_class:
    description: The device plugin's RuntimeClass, where NVIDIA's runtime is not the nodes' default. Often V(nvidia).
    type: str
  unrestricted_clocks:
    description:
      - V(true) adds a privileged DaemonSet that turns persistence mode on and lets unprivileged pods set application
        clocks. V(false) removes it. By default it is left as it is.
      - NVIDIA has deprecated application clocks. Where a driver refuses, M(scalebench.kube.gpu_wait) warns.
    type: bool
  clocks_image:
    description: The image of that DaemonSet, with C(sh), C(chroot) and C(sleep). At first BusyBox 1.37.0.
    type: str
  definition:
    description:
      - A manifest to install, in any form that M(scalebench.kube.manifest) takes.
      - Objects that name no namespace go to C(kube-system). One that someone else has made is left as it is.
    type: raw
  src:
    description: A file with such a manifest. It is looked for on the controller, unless O(remote_src) is set.
    type: path
  remote_src:
    description: Read O(src) on the host where the task runs.
    type: bool
    default: false
  url:
    description: The HTTP or HTTPS address of such a manifest, of at most 16 MiB.
    type: str
  checksum:
    description: What O(url) must deliver, as C(sha256:) and 64 hexadecimal digits.
    type: str
  timeout:
    description:
      - Seconds for the whole task.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 300
"""

EXAMPLES = r"""
- name: Install whatever the GPUs need
  scalebench.kube.gpu_driver:

- name: Use the latest driver on one GKE pool, and let pods set clocks
  scalebench.kube.gpu_driver:
    node_selectors: [cloud.google.com/gke-nodepool=l4]
    driver_version: latest
    unrestricted_clocks: true

- name: Install a manifest of our own
  scalebench.kube.gpu_driver:
    url: https://example.com/device-plugin.yml
    checksum: "sha256:{{ plugin_checksum }}"

- name: Remove what was installed
  scalebench.kube.gpu_driver:
    state: absent
"""

RETURN = r"""
installers:
  description: What was chosen, of V(gke_cos), V(gke_ubuntu), V(device_plugin) and V(manifest). Empty for nothing.
  returned: when O(state=present)
  type: list
  elements: str
managed_by:
  description: Who already looks after the GPUs. V(autopilot), V(gke), V(gpu_operator), V(dra), V(other) or null.
  returned: when O(state=present)
  type: str
reason:
  description: Why that was chosen.
  returned: when O(state=present)
  type: str
  sample: GKE installs no driver on 2 of 2 GPU nodes.
resources:
  description: Each object's C(api_version), C(kind), C(namespace), C(name) and C(action), such as V(created).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._errors import InputError
from ..module_utils._kube.options import CONNECTION_SPEC, REQUIRES
from ..module_utils._options import DURATION
from ..module_utils._task import Task

_SETTINGS = ("driver_version", "image", "mig_strategy", "runtime_class", "clocks_image")


def run(params: Params, task: Task) -> Result:
    from ..module_utils._gpu import driver, selectors
    from ..module_utils._gpu.demand import resource_named
    from ..module_utils._gpu.sources import manifest_from
    from ..module_utils._kube.client import Client

    deadline = task.deadline(params["timeout"])
    if params["state"] == "absent":
        return driver.remove(Client.from_params(params, task), deadline)
    request = driver.Request(
        installer=params["installer"],
        resource=resource_named(params["resource"]),
        nodes=selectors.parse(params["node_selectors"]),
        settings={name: params[name] for name in _SETTINGS},
        clocks=params["unrestricted_clocks"],
        manifest=manifest_from(params, task, deadline),
    )
    if request.manifest and request.installer != "auto":
        raise InputError(f"Give either a manifest or installer={request.installer}, not both.")
    return driver.install(Client.from_params(params, task), request, deadline)


MODULE = Module(
    {
        "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
        "installer": {
            "type": "str",
            "choices": ["auto", "none", "gke_cos", "gke_ubuntu", "device_plugin"],
            "default": "auto",
        },
        "resource": {"type": "str", "default": "nvidia.com/gpu"},
        "node_selectors": {"type": "raw"},
        "driver_version": {"type": "str", "choices": ["default", "latest"]},
        "image": {"type": "str"},
        "mig_strategy": {"type": "str", "choices": ["none", "single", "mixed"]},
        "runtime_class": {"type": "str"},
        "unrestricted_clocks": {"type": "bool"},
        "clocks_image": {"type": "str"},
        "definition": {"type": "raw"},
        "src": {"type": "path"},
        "remote_src": {"type": "bool", "default": False},
        "url": {"type": "str"},
        "checksum": {"type": "str"},
        "timeout": {**DURATION, "default": 300},
        **CONNECTION_SPEC,
    },
    run,
    requires=REQUIRES,
)


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
