from __future__ import annotations

import textwrap

from .gke_pool import POOL


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  node_pools:
    description:
      - Further pools. Pools that are not listed are left alone; M(scalebench.kube.gke_node_pool) deletes one.
      - A new one gets the cluster's O(service_account), O(scopes), O(enable_autoupgrade) and O(enable_autorepair)
        unless it sets its own, and the cluster's O(labels) and O(metadata) besides its own.
    type: list
    elements: dict
    suboptions:
      name:
        description: The pool's name.
        type: str
        required: true
""" + textwrap.indent(POOL, "      ")
