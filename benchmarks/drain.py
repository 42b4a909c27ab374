"""The module `drain` beside `kubectl drain`. Each drain gets a control plane of its own."""

from __future__ import annotations

import time

from .drain_scene import LIMIT_SECONDS, Figures, Shape, Tool, control_plane, kubectl, measure, ours


def _run(shape: Shape, tool: Tool, limit: float = LIMIT_SECONDS) -> Figures:
    with control_plane() as plane:
        figures = measure(plane, shape, tool, limit=limit)
    print(f"{shape.pods:5} pods, {tool.__name__:<8}{figures}", flush=True)
    return figures


def budget() -> bool:
    """Ten pods under one budget."""
    shape = Shape(nodes=1, budgets=1)
    mine, theirs = _run(shape, ours), _run(shape, kubectl)
    share, requests = mine.seconds / theirs.seconds, mine.requests / shape.pods
    print(f"{share:.2f} of kubectl's time, and {requests:.2f} requests a pod.")
    return mine.sound and theirs.sound and share <= 0.5 and 1 <= requests <= 1.25


def scale() -> bool:
    """1,000 pods on ten nodes. kubectl is stopped once it has taken half as long again as we did."""
    shape = Shape(nodes=10, budgets=100)
    mine = _run(shape, ours)
    theirs = _run(shape, kubectl, limit=1.5 * mine.seconds)
    return mine.sound and mine.megabytes < 200 and mine.seconds < theirs.seconds


def growth() -> bool:
    """From 100 to 1,000 pods on ten nodes."""
    shapes = [Shape(nodes=10, budgets=budgets) for budgets in (10, 30, 100)]
    runs = [_run(shape, ours) for shape in shapes]
    each = [figures.seconds / shape.pods for figures, shape in zip(runs, shapes, strict=True)]
    print("Milliseconds a pod: " + ", ".join(f"{seconds * 1000:.0f}" for seconds in each))
    return all(figures.sound for figures in runs) and max(each) == each[0]


def restart() -> bool:
    """The API server of the drain and the controllers is killed midway. The witness has another, on the same etcd."""
    outages = []
    with control_plane() as plane:

        def crash() -> None:
            began = time.monotonic()
            plane.stop_api_server()
            plane.start_api_server()
            outages.append(time.monotonic() - began)

        figures = measure(
            plane, Shape(nodes=2, budgets=10), ours, witness_at=plane.start_spare_api_server(), midway=crash
        )
    print(f"100 pods, with the API server away for {sum(outages):.1f} s. The requests count from its return.")
    print(figures)
    return figures.sound and len(outages) == 1 and figures.requests > 0
