# Made from the settings' declarations by `make reference`. Do not edit it.

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  url:
    description: Where to send load, in place of the Service's address.
    type: str
  path:
    description: The path and query of the GET request, unless O(url) has its own. The built-in workload's
      is C(/calculate).
    type: str
    default: /
  headers:
    description: Headers of each request. Their values are not recorded or shown.
    type: dict
    default: {}
  keep_alive:
    description: Reuse connections. That pins traffic to the old pods unless a proxy balances each request.
    type: bool
    default: false
  validate_url_certs:
    description: Whether to verify the workload's certificate.
    type: bool
    default: true
  request_timeout:
    description: The time after which a request counts as failed, in seconds or such as V(500ms).
    type: raw
    default: 30
"""
