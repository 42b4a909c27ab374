"""The generator's process. It reads its plan and then orders, and writes lines of the record.

It sends the load itself, or is the master of workers whose messages pass over the same input and output.
"""

from __future__ import annotations

import locust  # isort: skip - first, since it patches the standard library

import json
import os

from ...._errors import InputError
from ...._task import Clock
from ...model.lines import GeneratorLine
from ...model.request import Request
from ...model.stages import Stage
from .bundle import bundle
from .locustfile import environment_of
from .master import Master
from .paced_users import check_can_be_paced
from .process import exit_now, raise_open_files_limit, spawn_or_exit, take_standard_streams, tune_for_load
from .protocol import GeneratorOutput, GeneratorPlan, Order, PlayOrder, ProbeOrder
from .standalone import Standalone


def main() -> None:
    orders, output = take_standard_streams()
    os.set_blocking(output.fileno(), True)  # No other greenlet may run in the middle of a line.

    def emit(line: GeneratorOutput) -> None:
        output.write(json.dumps(line).encode() + b"\n")
        output.flush()

    plan: GeneratorPlan = json.loads(orders.readline())
    clock = Clock(plan["clock_offset"])
    stages = [Stage(**data) for data in plan["stages"]]
    try:
        environment = environment_of(plan["locustfile"], has_stages=bool(stages))
        if plan["locustfile"] and any(stage.rate is not None for stage in stages):
            check_can_be_paced(environment.user_classes, plan["locustfile"])
    except InputError as error:
        emit({"type": "refused", "reason": str(error)})
        return
    workers = plan["workers"]
    generator = Master(environment, workers, clock, emit) if workers else Standalone(environment, clock, emit)
    tune_for_load()
    line = GeneratorLine(
        type="generator", at=clock.now(), locust=locust.__version__, open_files=raise_open_files_limit()
    )
    emit({"type": "ready", "line": line, "bundle": bundle(plan["locustfile"]) if workers else None})

    def obey(order: ProbeOrder | PlayOrder) -> None:
        request = Request(**order["request"])
        if order["type"] == "probe":
            emit({"type": "probed", "failure": generator.probe(request, order["timeout"])})
        else:
            generator.play(request, stages)
            exit_now(0)

    for text in orders:
        order: Order = json.loads(text)
        if order["type"] != "message":
            spawn_or_exit(obey, order)
        elif isinstance(generator, Master):
            generator.deliver(order)
    exit_now(1)  # The controller has gone.
