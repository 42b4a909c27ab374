"""The generator's process. It reads the plan, then the order to start, and writes lines of the record."""

from __future__ import annotations

import locust  # isort: skip - first, since it patches the standard library

import json
import os
import resource
import sys
import time
from typing import Any

import gevent
from gevent.fileobject import FileObjectPosix
from locust.argument_parser import get_parser
from locust.env import Environment

from ..._errors import InputError
from ..._task import Clock
from ..profiles import Stage
from ..request import Request
from .locustfile import load, set_defaults
from .run import RequestUser, Run

_ENOUGH_FILES = 1 << 20


def main() -> None:
    orders, output = FileObjectPosix(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a locustfile prints must not mix with our lines.

    def emit(line: dict[str, Any]) -> None:
        print(json.dumps(line), file=output, flush=True)

    plan = json.loads(orders.readline())
    stages = [Stage(**each) for each in plan["stages"]]
    try:
        environment = _environment(plan["locustfile"], has_stages=bool(stages))
    except InputError as error:
        emit({"type": "refused", "reason": str(error)})
        return
    emit({"type": "generator", "at": time.time(), "locust": locust.__version__, "open_files": _raise_file_limit()})

    if not (text := orders.readline()):
        return
    order = json.loads(text)
    request = Request(**order["request"])
    environment.host = environment.parsed_options.host = request.origin
    if plan["locustfile"]:
        set_defaults(request)
        environment.stop_timeout = request.timeout + 1  # A stopped user ends its request, so that it is counted.
    runner = environment.create_local_runner()
    environment.events.init.fire(environment=environment, runner=runner, web_ui=None)
    run = Run(environment, request, Clock(order["clock_offset"]), emit)
    playing = gevent.spawn(run.play, stages)
    gevent.wait([playing, gevent.spawn(orders.read)], count=1)
    sys.stderr.flush()
    os._exit(0 if playing.successful() else 1)


def _environment(locustfile: str | None, *, has_stages: bool) -> Environment:
    users, shape = load(locustfile, has_stages=has_stages) if locustfile else ([RequestUser], None)
    return Environment(
        user_classes=users,
        shape_class=shape,
        locustfile=locustfile,
        events=locust.events,
        parsed_options=get_parser(default_config_files=[]).parse_args([], env_vars={}),
    )


def _raise_file_limit() -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 10240 if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH_FILES)  # macOS refuses more.
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return max(soft, wanted)
