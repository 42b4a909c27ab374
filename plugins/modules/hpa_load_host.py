#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_load_host
short_description: Check that a host can send a benchmark's load, and say how to reach it
description:
  - Logs in with Ansible's own SSH settings for the host, and checks its Python. It writes nothing there.
  - Pass the result to M(scalebench.kube.hpa_measure). Where the login needs a password, do that in the next task, while
    Ansible still keeps the connection.
  - In a play whose connection is C(local), delegate it with the keyword C(connection) set to C(ssh).
author: scalebench.kube maintainers
requirements:
  - Python 3.11 or newer on the host, with the controller's version of Locust or with pip
attributes:
  check_mode:
    description: It changes nothing in any mode.
    support: full
  diff_mode:
    description: It changes nothing.
    support: N/A
options:
  python:
    description: The Python to use. By default the host's C(ansible_python_interpreter), else C(python3).
    type: str
"""

EXAMPLES = r"""
- name: Reach the hosts of the group clients
  scalebench.kube.hpa_load_host:
  delegate_to: "{{ item }}"
  connection: ssh
  loop: "{{ groups.clients }}"
  register: clients

- name: Measure with load from them
  scalebench.kube.hpa_measure:
    namespace: shop
    hpa: web
    service: web
    stages: [{duration: 5m, rate: 8000}]
    load_from: hosts
    load_hosts: "{{ clients.results | map(attribute='host') }}"
    run_dir: results/socks
"""

RETURN = r"""
host:
  description: The host's C(name), the C(ssh) command that reaches it, and its C(python).
  returned: success
  type: dict
"""
