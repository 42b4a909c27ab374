"""Whether known changes to the cluster show where they should, in the playbook's own results."""

from __future__ import annotations

import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any

from plugins.module_utils._bench.analysis.pods import PHASES

from .playbook import read_summaries, run_bench

DELAY = 10
METRICS_LAG = 5  # At most two readings of 2 s, and the second in which the kubelet samples.
# A light workload that wants its most pods at once, and gives them back at once.
COMMON = {
    "hpa_bench_local_metrics_resolution": 2,
    "hpa_bench_cpu_request": "50m",
    "hpa_bench_target_cpu": 100,
    "hpa_bench_behavior": {"scaleDown": {"stabilizationWindowSeconds": 0}},
}


def summaries(settings: dict[str, Any]) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        run_bench(COMMON | settings | {"hpa_bench_results_dir": scratch})
        return read_summaries(Path(scratch))


def readiness() -> bool:
    """The delay must be each pod's `turning_ready_s`, within a second, and move none of its other phases by more.

    The time before a pod exists varies with the HPA's and the metrics' cycles, so it may move by their sum.
    """
    runs = summaries(
        {
            "hpa_bench_local_sync_period": 1,
            "hpa_bench_max_replicas": 3,
            "hpa_bench_stages": [{"duration": 2, "rate": 1}, {"duration": 22, "rate": 25}],
            "hpa_bench_sweep": {"readiness_delay": [0, DELAY]},
            "hpa_bench_repeats": 2,
        }
    )
    sides = [runs[0::2], runs[1::2]]
    figures = {"decision_s": [[run["steps"][0]["decision_s"] for run in side] for side in sides]}
    for name in PHASES:
        figures[name] = [[pod[name] for run in side for pod in run["pods"] if pod[name] is not None] for side in sides]
    print(f"{'mean':<18}{'no delay':>10}{f'{DELAY} s delay':>12}  each delayed")
    for name, (without, delayed) in figures.items():
        print(f"{name:<18}{mean(without):>10.2f}{mean(delayed):>12.2f} ", *delayed)
    shown = all(abs(seconds - DELAY) <= 1 for seconds in figures.pop("turning_ready_s")[1])
    moved = {name: abs(mean(delayed) - mean(without)) for name, (without, delayed) in figures.items()}
    return shown and all(seconds <= (3 if name == "decision_s" else 1) for name, seconds in moved.items())


def sync_period() -> bool:
    """Each run has five steps up, spaced so that they fall evenly over the HPA's period."""
    met, longest = True, {}
    for period, high, low in ((15, 22, 26.2), (5, 13, 15.4)):
        (run,) = summaries(
            {
                "hpa_bench_local_sync_period": period,
                "hpa_bench_max_replicas": 2,
                "hpa_bench_stages": [{"duration": low, "rate": 1}, {"duration": high, "rate": 25}] * 5,
            }
        )
        decisions = [step["decision_s"] for step in run["steps"] if step["direction"] == "up"]
        print(f"sync period {period:>2} s: decisions after", *(f"{each:.1f}" for each in decisions), end=" ")
        print(f"s; mean {mean(decisions):.1f} s", flush=True)
        met &= on_the_turns(decisions, high + low, period)
        longest[period] = max(decisions)
    return met and longest[15] > 5 + METRICS_LAG


def on_the_turns(decisions: list[float], spacing: float, period: float) -> bool:
    """The HPA decides at its first turn after the metrics show the load, so whole periods lie between decisions.

    The mean is no test of that: one step that just misses a turn moves it by a fifth of the period.
    """
    apart = [spacing + later - earlier for earlier, later in pairwise(decisions)]
    whole = all(abs(seconds - round(seconds / period) * period) <= 0.3 for seconds in apart)
    return whole and all(0 < seconds <= period + METRICS_LAG for seconds in decisions)
