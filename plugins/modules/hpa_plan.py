#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_plan
short_description: Check the hpa_bench role's variables and settle what they leave open
description:
  - Reads every C(hpa_bench_*) variable of the play, converts it to its type, and fails on
    one that is unknown, malformed or at odds with another. It needs no cluster and changes nothing.
  - It runs on the controller alone.
author: scalebench.kube maintainers
attributes:
  check_mode:
    description: It changes nothing in any mode.
    support: full
  diff_mode:
    description: It changes nothing.
    support: N/A
options:
  teardown:
    description: Plan for removing what a run left, so make no new run id and ask for no new results folder.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Check a team's settings without running anything
  scalebench.kube.hpa_plan:
  vars:
    hpa_bench_profile: spike
    hpa_bench_max_replicas: 20
"""

RETURN = r"""
plan:
  description:
    - The settings by their names without the prefix, with C(stages) and C(run_dir) worked out and paths made absolute.
    - For C(hpa_bench_traffic), C(traffic_read_as) says how the file was read, and the one stage has its mean rate.
    - It holds no kubeconfig, no header's value, and no query value that looks like a credential.
  returned: success
  type: dict
"""
