"""The highest open-loop rate that one core holds within 1%, beside k6. A server on another core counts."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from plugins.module_utils._bench.analysis.validity import MAX_OFF_SCHEDULE
from plugins.module_utils._bench.load.generator import Generator
from plugins.module_utils._bench.model.endpoints import Endpoint
from plugins.module_utils._bench.model.request import Request
from plugins.module_utils._bench.model.stages import Stage
from plugins.module_utils._task import Task

from .generator import k6_program
from .server import END_OF_HEAD, counting, on_core

SECONDS = 5
LEAST, LEAST_OF_K6 = 2000, 0.5
_HALVINGS = 3

Send = Callable[[str, int], bool]


def send_ours(url: str, rate: int, requests: list[Endpoint] | None = None) -> bool:
    """Whether the run is also valid by its own account, which k6 is not held to."""
    seconds = []
    with Generator([Stage(SECONDS, rate=rate)], None, Task()) as generator:
        generator.start(Request(url, request_timeout=5, requests=requests))
        while not generator.finished:
            seconds += [line for line in generator.poll(1) if line["type"] == "load"]
    off, stalled = (sum(each[key] for each in seconds for key in keys) for keys in (("late", "unsent"), ("stalled_s",)))
    on_time = max(off / rate, stalled) <= SECONDS * MAX_OFF_SCHEDULE
    return on_time and not any(each["failed"] for each in seconds)


def send_k6(url: str, rate: int, iteration: str = "http.get(url);", setup: str = "") -> bool:
    """`iteration` and `setup` are JavaScript, which finds `http` and `url`."""
    scenario = {"executor": "constant-arrival-rate", "rate": rate, "duration": f"{SECONDS}s", "preAllocatedVUs": 500}
    options = {"scenarios": {"load": scenario}, "noConnectionReuse": True, "discardResponseBodies": True}
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "load.js")
        script.write_text(
            "import http from 'k6/http';"
            f"export const options = {json.dumps(options)};"
            f"const url = {json.dumps(url)}; {setup}"
            f"export default () => {{ {iteration} }};"
        )
        flags = ["--quiet", "--no-usage-report", "--no-summary", "--no-thresholds", "--address=127.0.0.1:0"]
        subprocess.run([k6_program(), "run", *flags, script], check=True, capture_output=True, timeout=SECONDS + 90)
    return True


def _holds(name: str, send: Send, rate: int, ending: bytes) -> bool:
    cores = sorted(os.sched_getaffinity(0))
    with counting(SECONDS, cores[1], ending) as (url, count), on_core(cores[0]):
        valid = send(url, rate)
        error = count() / SECONDS / rate - 1
    print(f"{name:<11}{rate:6d}/s {error:+8.2%}{'' if valid else '  invalid by its own account'}", flush=True)
    return valid and abs(error) <= 0.01


def highest(name: str, send: Send, ending: bytes = END_OF_HEAD) -> int:
    """`ending` is how each request ends."""
    held, failed = 0, LEAST
    while _holds(name, send, failed, ending):
        held, failed = failed, failed * 2
    for _ in range(_HALVINGS):
        middle = (held + failed) // 2
        held, failed = (middle, failed) if _holds(name, send, middle, ending) else (held, middle)
    return held


def run() -> bool:
    print(f"Each request on a new connection, for {SECONDS} s a rate. The error is by the server's count.")
    ours, theirs = highest("scalebench", send_ours), highest("k6", send_k6)
    print(f"One core holds {ours}/s with scalebench and {theirs}/s with k6.")
    return ours >= max(LEAST, theirs * LEAST_OF_K6) and theirs > 0
