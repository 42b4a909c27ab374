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
  requests:
    description: 'What to send in place of one GET: a weighted mix of requests, each with figures of its
      own. Their bodies and the values of their headers are not recorded or shown.'
    type: list
    elements: dict
    suboptions:
      name:
        description: Its name in figures and thresholds. By default such as C(POST /cart).
        type: str
      method:
        description: By default V(POST) if it has a body, else V(GET).
        type: str
      path:
        description: Its path and query. By default those of the run.
        type: str
      headers:
        description: Headers on top of the run's.
        type: dict
      body:
        description: A body of text, sent as UTF-8.
        type: raw
      json:
        description: A dictionary or a list, sent as C(application/json).
        type: raw
      form:
        description: Fields, sent as a URL-encoded form.
        type: dict
      body_file:
        description: A file that is sent as the body, byte for byte.
        type: path
      csv:
        description: A CSV file with a header. Each request takes the next row, whose values replace C(${column})
          in the path, the headers and the body.
        type: path
      weight:
        description: Its share of the load, relative to the other weights. By default 1.
        type: float
      status:
        description: The statuses of a good answer. By default 200 to 299.
        type: list
        elements: int
      stream:
        description: Whether to time the answer's chunks. By default they are timed for server-sent events
          and JSON lines.
        type: bool
"""
