#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _step
short_description: Run one step of this collection's roles
description:
  - It is private to the roles C(hpa_bench) and C(cluster), and may change in any release.
  - A step calls the collection's other modules, on the controller and with the task's C(module_defaults). Only the
    local cluster uses the task's C(become), and only where the playbook does not run as root.
author: scalebench.kube maintainers
attributes:
  check_mode:
    description: As for the modules that the step calls.
    support: full
  diff_mode:
    description: As for the modules that the step calls.
    support: full
options:
  name:
    description: The step.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Read the settings
  scalebench.kube._step:
    name: read_settings
"""

RETURN = r"""#"""
