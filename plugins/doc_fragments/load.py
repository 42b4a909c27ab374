from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
requirements:
  - locust >= 2.48, < 2.49
options:
  stages:
    description:
      - The load. Each stage has a C(duration), in seconds or such as C(2m), and either C(rate) or C(users).
      - C(rate) is open loop. That many requests leave each second whatever the server does, and latency counts from
        the scheduled time.
      - With C(to) the rate changes linearly to that value. Without a C(rate) it begins where the last stage ended.
      - "C(arrivals: poisson) spaces a stage's requests at random, by its C(seed). Their number stays the same."
      - C(users) is closed loop. Each user sends at most a request a second. C(spawn_rate), by default 100, is how many
        start or stop in a second.
      - As it begins, a stage may C(evict) a number or a share of the workload's Ready pods, such as C(50%), or C(drain)
        a node of them, by name or with V(true) for the fullest. Evictions respect the workload's disruption budget.
        The node is cordoned until the stage ends, and other pods stay on it.
      - Required without O(traffic) or a C(LoadTestShape) in O(locustfile). At most 1000 stages and 24 hours.
    type: list
    elements: dict
  locustfile:
    description: A locustfile whose users replace the built-in ones. A stage's C(rate) is then in tasks a second.
    type: path
  request_timeout:
    description: The time after which a request counts as failed, in seconds or such as V(500ms).
    type: raw
    default: 30
"""
