#!/usr/bin/python
# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: hpa_generator
short_description: Make sure that this machine can generate a benchmark's load
description:
  - Starts Locust as M(scalebench.kube.hpa_measure) will, loads the locustfile, and holds the machine's limit of open
    files against the stages. It sends nothing.
author: scalebench.kube maintainers
extends_documentation_fragment:
  - scalebench.kube.load
  - scalebench.kube.traffic
attributes:
  check_mode:
    description: It changes nothing in any mode.
    support: full
  diff_mode:
    description: It changes nothing.
    support: N/A
"""

EXAMPLES = r"""
- name: Check a locustfile before a cluster is paid for
  scalebench.kube.hpa_generator:
    locustfile: /srv/load/shoppers.py
    stages:
      - {duration: 5m, users: 200}
"""

RETURN = r"""
locust_version:
  description: The version of Locust.
  returned: success
  type: str
open_files:
  description: How many connections and files the generator may hold open.
  returned: success
  type: int
"""

from ..module_utils._ansible import Module, Params, Result
from ..module_utils._bench.load.options import LOAD_SPEC
from ..module_utils._task import Task


def run(params: Params, task: Task) -> Result:
    from ..module_utils._bench.load.generator import Generator, shortages
    from ..module_utils._bench.load.source import load_of
    from ..module_utils._bench.model.kinds import TIMEOUT

    stages = load_of(params).stages
    request_timeout = TIMEOUT.read(params["request_timeout"], "request_timeout")
    with Generator(stages, params["locustfile"], task) as generator:
        line = generator.line
    return {
        "changed": False,
        "locust_version": line["locust"],
        "open_files": line["open_files"],
        "warnings": shortages(stages, request_timeout, line["open_files"]),
    }


MODULE = Module(LOAD_SPEC, run, requires=("locust", "yaml", "dateutil"))


def main() -> None:
    MODULE.main()


if __name__ == "__main__":
    main()
