"""The generator's process. It reads the plan, then orders, and writes lines of the record.

It sends the load itself, or is the master of workers whose messages pass over the same input and output.
"""

from __future__ import annotations

import locust  # isort: skip # noqa: F401 - first, since it patches the standard library

import json
import os
from dataclasses import dataclass

from locust.env import Environment

from ...._errors import InputError
from ...._task import Clock
from ...model.request import Request
from .bundle import bundle
from .locustfile import environment_of
from .master import Master
from .probe import probe
from .process import leave, prepare, take_standard_streams, vital
from .run import Emit, play_alone
from .share import Data


@dataclass
class _Alone:
    environment: Environment
    plan: Data
    clock: Clock
    emit: Emit

    def probe(self, request: Request, patience: float) -> str | None:
        return probe(request, patience)

    def play(self, request: Request) -> None:
        play_alone(self.environment, self.plan, request, self.clock, self.emit)


def main() -> None:
    orders, output = take_standard_streams()
    os.set_blocking(output.fileno(), True)  # No other greenlet may run in the middle of a line.

    def emit(line: Data) -> None:
        output.write(json.dumps(line).encode() + b"\n")
        output.flush()

    plan = json.loads(orders.readline())
    clock = Clock(plan["clock_offset"])
    try:
        environment = environment_of(plan["locustfile"], has_stages=bool(plan["stages"]))
    except InputError as error:
        emit({"type": "refused", "reason": str(error)})
        return
    master = Master(environment, plan, clock, emit) if plan["workers"] else None
    emit({"type": "generator", "at": clock.now(), **prepare(), "bundle": master and bundle(plan["locustfile"])})
    player = master or _Alone(environment, plan, clock, emit)

    def obey(order: Data) -> None:
        request = Request(**order["request"])
        if order["type"] == "probe":
            emit({"type": "probed", "failure": player.probe(request, order["patience"])})
        else:
            player.play(request)
            leave(0)

    for order in map(json.loads, orders):
        if master and order["type"] == "message":
            master.deliver(order["worker"], order["message"])
        else:
            vital(obey, order)
    leave(1)
