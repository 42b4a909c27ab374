"""The requests: each is sent to the next pod in turn, and waits there for the CPU."""

import math
from typing import NamedTuple

from .scenario import REQUEST_CORES

# The CPU that a request takes drifts by this share.
DRIFT = 0.04


class Request(NamedTuple):
    due: float
    milliseconds: float  # What it took, or would have taken without a timeout.
    failure: str | None = None
    pod: str | None = None


def _due_times(scenario):
    rng = scenario.random("arrivals")
    planned, following = 0.0, 0.5  # Both count requests since the start.
    for second, rate in enumerate(scenario.rates):
        while following < planned + rate:
            yield second + min((following - planned) / rate, 0.999)
            following += rng.expovariate(1) if scenario.poisson else 1
        planned += rate


class Service:
    def __init__(self, scenario):
        self._scenario = scenario
        self._due = list(_due_times(scenario))
        rng = scenario.random("drift")
        cost = REQUEST_CORES / scenario.capacity
        self._cpu_seconds = [cost * rng.uniform(1 - DRIFT, 1 + DRIFT) for _ in range(0, scenario.end, 20)]
        self.endpoints = []  # The pods that get requests.
        self.requests = []

    def serve_until(self, moment):
        while (number := len(self.requests)) < len(self._due) and self._due[number] < moment:
            self.requests.append(self._serve(number, self._due[number]))

    def _serve(self, number, due):
        scenario = self._scenario
        if scenario.hang and scenario.hang[0] <= due < scenario.hang[1] and number % 2:
            return Request(due, math.inf, "timeout")
        pod = self.endpoints[number % len(self.endpoints)] if self.endpoints else None
        if pod is None or not pod.running:
            return Request(due, 1, "connection refused")
        cpu_seconds = self._cpu_seconds[int(due // 20)]
        done = max(due, pod.busy_until) + cpu_seconds / scenario.limit_cores
        milliseconds = round((done - due) * 1000)
        if done - due > scenario.timeout:
            return Request(due, milliseconds, "timeout")
        pod.busy_until = done
        pod.work += cpu_seconds
        pod.marks.setdefault("served", due + milliseconds / 1000)
        return Request(due, milliseconds, pod=pod.name)
