"""A fitted model, as figures and in words."""

from __future__ import annotations

import statistics
from collections.abc import Iterator

from ..model import words
from .hpa import millicores
from .service import NEVER, Lifecycle, Service, Serving, Work


def _start_seconds(lifecycle: Lifecycle) -> float:
    return (
        statistics.median(map(sum, zip(lifecycle.starting, lifecycle.turning_ready, strict=True))) + lifecycle.routing
    )


def parameters(service: Service) -> dict[str, float | None]:
    work, serving, lifecycle = service.work, service.serving, service.lifecycle
    node_wait = statistics.median(lifecycle.node_waits or [NEVER])
    found = {
        "cpu_per_request_ms": work.per_request * 1000 if work else None,
        "idle_cores": work.idle if work else None,
        "start_up_cores": work.start_up if work else None,
        "start_up_s": work.start_up_seconds if work else None,
        "other_traffic": work.other_traffic if work else None,
        "capacity": serving.capacity,
        "highest_load": serving.highest_load,
        "latency_ms": serving.latency * 1000,
        "start_s": _start_seconds(lifecycle),
        "stop_s": lifecycle.stopping,
        "pods_without_new_nodes": lifecycle.room,
        "node_wait_s": node_wait if node_wait < NEVER else None,
        "sync_period_s": service.cycles.sync,
        "metrics_resolution_s": service.cycles.scrape,
    }
    return {key: None if value is None else float(f"{value:.4g}") for key, value in found.items()}


def describe(service: Service) -> list[str]:
    cycles = service.cycles
    return [
        *(_work(service.work) if service.work else ()),
        _serving(service.serving),
        *_lifecycle(service.lifecycle),
        f"The HPA syncs every {cycles.sync:g} s, and the pods' metrics are scraped every {cycles.scrape:g} s.",
        *(
            f"The metric {name} follows the load as a mean over {each.window:g} s, which is {each.lag:g} s late."
            for name, each in service.signals.items()
        ),
    ]


def _work(work: Work) -> Iterator[str]:
    per_request = words.amount(work.per_request * 1000, "ms")
    yield f"A request takes {per_request} of CPU, and an idle pod {millicores(work.idle)}."
    if work.start_up:
        yield f"A new pod uses {millicores(work.start_up)} more for {work.start_up_seconds:g} s after it turns Ready."
    if work.other_traffic:
        yield f"Other traffic takes the CPU of {words.number(work.other_traffic)} requests a second."


def _serving(serving: Serving) -> str:
    latency = f"Without a queue it answers in {words.amount(serving.latency * 1000, 'ms')}."
    if serving.capacity is None:
        highest = words.number(serving.highest_load)
        return f"A pod served up to {highest} requests a second, and none was overloaded. {latency}"
    beyond = "queues" if serving.queue_limit == NEVER else "refuses"
    return f"A pod can serve {words.number(serving.capacity)} requests a second, and {beyond} more. {latency}"


def _lifecycle(lifecycle: Lifecycle) -> Iterator[str]:
    seen, start = words.count(len(lifecycle.starting), "pod"), words.amount(_start_seconds(lifecycle), "s")
    yield f"A new pod serves {start} after it has a node, by the median of {seen}."
    if lifecycle.room is not None:
        longest = max(lifecycle.node_waits)
        fate = "get no node" if longest == NEVER else f"wait up to {longest:.0f} s for a node"
        yield f"The nodes have room for {words.count(lifecycle.room, 'pod')}, and further ones {fate}."
