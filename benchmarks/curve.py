"""Whether a ramp and a replay arrive as planned, beside k6's ramping arrival rate. A server counts them."""

from __future__ import annotations

import json
import random
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from plugins.module_utils._bench.load.generator import Generator
from plugins.module_utils._bench.load.source import load_of
from plugins.module_utils._bench.model.request import Request
from plugins.module_utils._task import Task

from .generator import k6_program
from .server import serving

WINDOW, TOLERANCE = 10, 0.01


@dataclass(frozen=True)
class Case:
    """One curve, as each generator is told it. `planned` is worked out without the code that is measured."""

    ours: dict[str, Any]  # Options of hpa_measure.
    k6: dict[str, Any]  # Of the scenario.
    planned: list[float]  # The requests in each window.


def _ramp() -> Case:
    return Case(
        ours={"stages": [{"duration": 20, "rate": 100, "to": 700}, {"duration": 20, "to": 200}]},
        k6={"startRate": 100, "stages": [{"duration": "20s", "target": 700}, {"duration": "20s", "target": 200}]},
        planned=[WINDOW * middle for middle in (250, 550, 575, 325)],
    )


def _replay(file: Path) -> Case:
    """Ten minutes as Grafana exports them, at a point every 15 s. At 15 times the speed each point lasts a second."""
    seeded, start = random.Random(1), datetime(2026, 3, 13, 18)
    rates = [seeded.randint(100, 700) for _ in range(4 * WINDOW)]
    rows = (f"{start + timedelta(seconds=15 * index)},{rate} req/s" for index, rate in enumerate(rates))
    file.write_text("\r\n".join(['"Time","checkout"', *rows]))
    steps = [{"duration": duration, "target": rate} for rate in rates for duration in ("0s", "1s")]
    return Case(
        ours={"traffic": {"file": str(file), "speed": 15}},
        k6={"startRate": rates[0], "stages": steps},
        planned=[sum(rates[first : first + WINDOW]) for first in range(0, len(rates), WINDOW)],
    )


def _ours(url: str, case: Case) -> None:
    with Generator(load_of(case.ours).stages, None, Task()) as generator:
        generator.start(Request(url))
        while not generator.finished:
            generator.poll(1)


def _k6(url: str, case: Case) -> None:
    scenario = {"executor": "ramping-arrival-rate", "preAllocatedVUs": 100, **case.k6}
    options = {"scenarios": {"load": scenario}, "noConnectionReuse": True, "discardResponseBodies": True}
    script = (
        "import http from 'k6/http';"
        f"export const options = {json.dumps(options)};"
        f"export default () => {{ http.get({json.dumps(url)}); }};"
    )
    command = [str(k6_program()), "run", "--quiet", "--no-usage-report", "--no-summary", "--address=127.0.0.1:0", "-"]
    subprocess.run(command, input=script, text=True, check=True, capture_output=True, timeout=180)


def _errors(name: str, send: Callable[[str, Case], None], case: Case) -> list[float]:
    """By window, counted from the first arrival."""
    with serving([0]) as (url, arrivals):
        send(url, case)
    counts = Counter(int((at - arrivals[0]) // WINDOW) for at in arrivals)
    errors = [counts[window] / planned - 1 for window, planned in enumerate(case.planned)]
    print(f"{name:<20}", *(f"{error:+8.2%}" for error in errors), f"{len(arrivals):>9,}", flush=True)
    return errors


def run() -> bool:
    print(f"The requests that arrived in each {WINDOW} s, against the curve, and their number in all.")
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        for name, case in {"ramp": _ramp(), "replay": _replay(Path(scratch, "traffic.csv"))}.items():
            print(f"{f'{name}, planned':<20}", *(f"{each:8,}" for each in case.planned), f"{sum(case.planned):>9,}")
            met &= all(abs(error) <= TOLERANCE for error in _errors(f"{name}, scalebench", _ours, case))
            _errors(f"{name}, k6", _k6, case)
    return met
