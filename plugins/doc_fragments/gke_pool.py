from __future__ import annotations

import textwrap

POOL = r"""
num_nodes:
  description:
    - The number of nodes in each zone. A pool of another size is resized.
    - Where the task turns autoscaling on, it is only the size at creation.
    - A new pool has 3 by default. One that autoscales starts at its minimum, the default pool at no less than 1.
  type: int
enable_autoscaling:
  description:
    - Whether the cluster autoscaler sizes the pool.
    - By default on where limits are given, unless the minimum, the maximum and the number of nodes are all equal.
  type: bool
min_nodes:
  description: The fewest nodes in each zone.
  type: int
max_nodes:
  description: The most nodes in each zone.
  type: int
total_min_nodes:
  description: The fewest nodes over all zones. Excludes the limits for each zone.
  type: int
total_max_nodes:
  description: The most nodes over all zones.
  type: int
node_locations:
  description: The zones of the nodes. A pool has the cluster's by default.
  type: list
  elements: str
node_version:
  description: The nodes' version, in quotes. By default the control plane's.
  type: str
enable_autoupgrade:
  description: Whether GKE upgrades the nodes, as a release channel requires. On in a new pool, except with alpha.
  type: bool
enable_autorepair:
  description: Whether GKE repairs the nodes. On in a new pool, except in an alpha cluster.
  type: bool
machine_type:
  description: Such as V(n2-standard-4).
  type: str
cpus:
  description: With the memory, a custom machine in place of a machine type.
  type: int
memory:
  description: The custom machine's memory in MiB, or with a unit, as in V(7.5GiB).
  type: str
accelerator:
  description: The GPUs of each node. A2 machines have their own, and need this only for a driver.
  type: dict
  suboptions:
    type:
      description: Such as V(nvidia-l4).
      type: str
      required: true
    count:
      description: How many.
      type: int
      default: 1
    gpu_driver_version:
      description: The driver that GKE installs, V(default), V(latest) or V(disabled).
      type: str
min_cpu_platform:
  description: Such as V(Intel Ice Lake). Fixed at creation.
  type: str
threads_per_core:
  description: V(1) turns simultaneous multithreading off. Fixed at creation.
  type: int
  choices: [1, 2]
spot:
  description: Use Spot machines. Fixed at creation.
  type: bool
image_type:
  description: Such as V(cos_containerd) or V(ubuntu_containerd).
  type: str
disk_type:
  description: The boot disk's type, such as V(pd-ssd).
  type: str
disk_size:
  description: The boot disk's size in GB.
  type: int
local_ssd_count:
  description: The number of local SSDs on SCSI. Fixed at creation.
  type: int
local_nvme_ssd_block:
  description: Local SSDs on NVMe, as raw block devices. Fixed at creation.
  type: dict
  suboptions:
    count:
      description: How many.
      type: int
      required: true
ephemeral_storage_local_ssd:
  description: Local SSDs on NVMe, behind the pods' ephemeral storage. Fixed at creation.
  type: dict
  suboptions:
    count:
      description: How many.
      type: int
      required: true
enable_gvnic:
  description: Use Google's virtual network interface.
  type: bool
enable_fast_socket:
  description: Use NCCL Fast Socket, and with it gVNIC. Not for the default pool.
  type: bool
sandbox:
  description: Run pods in a sandbox. Not for the default pool. Fixed at creation.
  type: dict
  suboptions:
    type:
      description: The sandbox.
      type: str
      choices: [gvisor]
      required: true
system_config_from_file:
  description: A file with C(kubeletConfig) and C(linuxConfig), as for gcloud, on the host where the task runs.
  type: path
service_account:
  description:
    - The address of the account that the nodes run as, or V(default) for Compute Engine's. Fixed at creation.
    - V(auto) takes the caller's account if that belongs to the project or is managed by Google, and else the default
      account with the scope V(cloud-platform).
    - A further pool has the account of the cluster's first pool by default.
  type: str
scopes:
  description:
    - The nodes' scopes, as URLs or gcloud's aliases. Fixed at creation.
    - By default V(gke-default), or V(cloud-platform) and V(userinfo-email) with a service account.
  type: list
  elements: str
labels:
  description: Google Cloud labels. Others are removed, except Google's own.
  type: dict
metadata:
  description: Compute Engine metadata of the nodes. Fixed at creation.
  type: dict
tags:
  description: The nodes' network tags. Others are removed.
  type: list
  elements: str
node_labels:
  description: The nodes' Kubernetes labels. Others of the pool are removed, except GKE's own.
  type: dict
node_taints:
  description: Taints, each as C(key=value:NoSchedule). Others of the pool are removed, except GKE's own.
  type: list
  elements: str
"""


class ModuleDocFragment:
    DOCUMENTATION = r"""
attributes:
  check_mode:
    description: Reads, and names the changes that are due.
    support: full
  diff_mode:
    description: Shows each option that differs, or all that would be created.
    support: full
options:
  location:
    description: The cluster's zone or region. Several zones of one region mean a regional cluster with nodes in those.
    type: list
    elements: str
    aliases: [zone, region]
    required: true
  state:
    description: Whether it should exist. With V(absent) the options that describe it are ignored.
    type: str
    choices: [present, absent]
    default: present
  timeout:
    description:
      - Seconds for the whole task. GKE goes on after that, and the same task picks its work up.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 3600
""" + textwrap.indent(POOL, "  ")
