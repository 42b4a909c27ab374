"""The recommendation for a public trace, run for real beside plain HPAs. It was fixed before any of it was run."""

from __future__ import annotations

from pathlib import Path
from statistics import fmean
from typing import Any

from plugins.modules import hpa_simulate, hpa_tune

from . import world_cup
from .prediction_cases import CPU_BOUND
from .side_by_side import Bench, Run, call

# An afternoon and evening with two matches, in six minutes.
TRAFFIC = {"start": "1998-06-30 13:00", "duration": "10h", "speed": 100, "peak": 40}
OBJECTIVE = {"objective_latency_ms": 1000, "objective_window": 10}
# The load is taken to repeat without a pause, so that the cost is that of its pod-seconds.
PRICES = {"core_hour": 1, "load_every": 360}
PLAIN_TARGETS = (50, 70, 80)
MAX_REPLICAS = 20
TARGET_SAVING = 0.3

_STEP = {"stages": [{"duration": 5, "rate": 2}, {"duration": 45, "rate": 22}, {"duration": 20, "rate": 3}]}
_FITTED = {
    "target_cpu": 70,
    "max_replicas": MAX_REPLICAS,
    "behavior": {"scaleDown": {"stabilizationWindowSeconds": 10}},
}


def _plain(fitted: str, load: dict[str, Any]) -> list[Run]:
    """Each target from one pod, and also from the fewest at rest with which the model expects it to do."""
    runs = []
    for target in PLAIN_TARGETS:
        for least in range(1, MAX_REPLICAS):
            change = {"target_cpu": target, "min_replicas": least, "max_replicas": MAX_REPLICAS}
            default = {"behavior": {"scaleDown": {"stabilizationWindowSeconds": 300}}}
            result = call(hpa_simulate.MODULE, runs=[fitted], change=change | default, **load)
            outside = result["prediction"]["outside_objective_s"]
            will_do = outside is not None and not outside["median"]
            if least == 1 or will_do:
                runs.append(Run(f"plain-{target}-from-{least}", CPU_BOUND, change, load, OBJECTIVE))
            if will_do:
                break
    return runs


def _tuned(fitted: str, load: dict[str, Any]) -> list[Run]:
    result = call(hpa_tune.MODULE, runs=[fitted], prices=PRICES, **load)
    print(*result.get("table", [result.get("msg")]), sep="\n", flush=True)
    best = result["tuning"]["recommendation"] if not result.get("failed") else None
    if best is None:
        return []
    change = _FITTED | best["change"] | {"behavior": best["hpa_spec"]["behavior"]}
    return [Run(f"recommended-{number}", CPU_BOUND, change, load, OBJECTIVE) for number in (1, 2)]


def _pod_seconds_if_met(bench: Bench, run: Run) -> float | None:
    summary = bench.summary(run)
    if summary is None:
        return None
    outside, invalid = summary["outside_objective_s"], " ".join(summary["invalid_reasons"])
    print(f"| {run.name} | {summary['pod_seconds']:.0f} | {outside:.0f} s | {invalid}")
    return None if outside else summary["pod_seconds"]


def run() -> bool:
    if not Path(world_cup.TRACE).is_file():
        print(world_cup.WHERE)
        return False
    load = {"traffic": TRAFFIC | {"file": str(Path(world_cup.TRACE).absolute())}}
    with Bench("saving") as bench:
        bench.measure([Run("fitted", CPU_BOUND, _FITTED, _STEP, OBJECTIVE)], at_once=1)
        tuned = _tuned(str(bench.folder / "fitted"), load)
        if not tuned:
            return False
        plain = _plain(str(bench.folder / "fitted"), load)
        bench.measure([*tuned, *plain], at_once=len(tuned) + len(plain))

    print("| run | pod-seconds | outside the objective |")
    ours = [cost for each in tuned if (cost := _pod_seconds_if_met(bench, each))]
    theirs = [cost for each in plain if (cost := _pod_seconds_if_met(bench, each))]
    print(f"{len(ours)} of {len(tuned)} runs of the recommendation met the objective, and {len(theirs)} plain HPAs.")
    if len(ours) < len(tuned) or not theirs:
        return False
    saving = 1 - fmean(ours) / min(theirs)
    print(f"The recommendation took {saving:.1%} fewer pod-seconds than the cheapest of those.")
    return saving >= TARGET_SAVING
