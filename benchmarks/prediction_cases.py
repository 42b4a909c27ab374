"""The services, the runs to fit and the cases of the benchmark `prediction`. They were fixed before any was run."""

from __future__ import annotations

from typing import Any

from .side_by_side import Service

OBJECTIVE = {"objective_latency_ms": 1000}
REPEATS = 4

CPU_BOUND = Service("cpu-bound", {"CPU_SECONDS": 0.0018, "WORKERS": 1, "NAMES_POD": 1}, cpu_limit="26m")
SLOW_START = Service(
    "slow-start",
    CPU_BOUND.environment | {"START_CORES": 0.02, "START_SECONDS": 8, "WARM_UP_CORES": 0.01, "WARM_UP_SECONDS": 12},
    cpu_limit="26m",
)
# Two workers, each of which waits 0.2 s for something else. Its answers do not name their pod.
CONCURRENCY = Service("concurrency", {"CPU_SECONDS": 0.0012, "WAIT_SECONDS": 0.2, "WORKERS": 2}, cpu_limit="200m")
SERVICES = (CPU_BOUND, SLOW_START, CONCURRENCY)


def _stages(*stages: tuple[int, ...], **more: str) -> dict[str, Any]:
    """Each is a duration, a rate and perhaps the rate at its end."""
    return {"stages": [dict(zip(("duration", "rate", "to"), each, strict=False)) | more for each in stages]}


def _down(seconds: int, **more: Any) -> dict[str, Any]:
    return {"scaleDown": {"stabilizationWindowSeconds": seconds, **more}}


def _pods(count: int, period: int) -> list[dict[str, Any]]:
    return [{"type": "Pods", "value": count, "periodSeconds": period}]


# By name, a change of the HPA and a load.
FITTED = {
    "fit-1": ({"target_cpu": 70, "behavior": _down(15)}, _stages((5, 2), (55, 20), (30, 3))),
    "fit-2": ({"target_cpu": 70, "behavior": _down(15)}, _stages((10, 4), (50, 17), (30, 8))),
}
CASES = {
    "ramp": ({"target_cpu": 85, "behavior": _down(10)}, _stages((45, 2, 26), (15, 26), (30, 26, 2))),
    "spike": ({"target_cpu": 50, "min_replicas": 2, "behavior": _down(30)}, _stages((15, 4), (15, 32), (60, 4))),
    "slow-policy": (
        {"target_cpu": 60, "behavior": _down(5, policies=_pods(1, 10)) | {"scaleUp": {"policies": _pods(1, 10)}}},
        _stages((10, 3), (45, 18), (35, 6), arrivals="poisson"),
    ),
    "two-waves": (
        {"target_cpu": 60, "cpu_request": "20m", "max_replicas": 6, "behavior": _down(8)},
        _stages((25, 15), (25, 2), (25, 22), (15, 2)),
    ),
}
