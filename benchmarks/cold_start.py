"""Whether a known start delay shows in the cold start, and whether a gateway in front sees the same time."""

from __future__ import annotations

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

from .drain_scene import support
from .observer import local_cluster_up
from .playbook import read_summaries, run_bench

DELAY = 10
COLD_STARTS = 4
# The idle time is no whole number of polling intervals, so the cold starts fall at different points of one.
STAGES = [{"duration": 17, "rate": 2}, {"duration": 10.25, "rate": 0}] * COLD_STARTS
_MAX_DIFFERENCE_SECONDS = 0.3


def measure(kubeconfig: str, host: str, delay: int, scratch: Path) -> list[dict[str, Any]]:
    """The cold starts of a server with that delay. Each also has the gateway's time, as `gateway_s`."""
    fronts, keda = support("fronts"), support("keda")
    address = f"{host.rsplit('.', 2)[0]}.1.{100 + delay}"
    with fronts.front(fronts.Gateway, host, address) as gateway:
        autoscaler = keda.scaled_object("web", f"{gateway.url}/metric", 1000, pollingInterval=1, cooldownPeriod=2)
        manifest, results = scratch / f"web-{delay}.json", scratch / f"results-{delay}"
        manifest.write_text(json.dumps({"kind": "List", "items": [*fronts.web(delay, address), autoscaler]}))
        settings = {
            "provider": "existing",
            "kubeconfig": kubeconfig,
            "namespace": f"delay-{delay}",
            "manifests": [str(manifest)],
            "url": gateway.url,
            "stages": STAGES,
            "results_dir": str(results),
        }
        run_bench({f"hpa_bench_{name}": value for name, value in settings.items()}, timeout=600)
    cold_starts = read_summaries(results)[0]["cold_starts"]
    firsts = gateway.arrivals[:: len(gateway.arrivals) // COLD_STARTS]
    times = [min(at for at in gateway.answers if at > first) - first for first in firsts]
    return [each | {"gateway_s": seconds} for each, seconds in zip(cold_starts, times, strict=True)]


def run() -> bool:
    adapters, keda = support("adapter"), support("keda")
    with local_cluster_up("hpa_sync_period=2") as kubeconfig, tempfile.TemporaryDirectory() as scratch:
        client = adapters.client_of(kubeconfig)
        host = adapters.host_address({"server": client.server})
        with (
            adapters.Adapter(client, host, Path(scratch)) as adapter,
            keda.Keda(client, adapter),
            ThreadPoolExecutor() as pool,
        ):
            without, delayed = pool.map(lambda delay: measure(kubeconfig, host, delay, Path(scratch)), (0, DELAY))
    for title, side in (("no delay", without), (f"{DELAY} s delay", delayed)):
        print(title)
        for key in ("activation_s", "cold_ready_s", "cold_start_s", "gateway_s", "to_zero_s"):
            print(f"  {key:<14}", *(f"{each[key]:6.2f}" for each in side))
    before, after = (mean(each["cold_start_s"] - each["activation_s"] for each in side) for side in (without, delayed))
    difference = max(abs(each["cold_start_s"] - each["gateway_s"]) for each in without + delayed)
    print(f"The delay added {after - before:.2f} s. The gateway differs by at most {difference:.3f} s.")
    return bool(abs(after - before - DELAY) <= 1 and difference <= _MAX_DIFFERENCE_SECONDS)
