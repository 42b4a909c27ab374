"""Gives each LoadBalancer Service an address. kube-proxy on the hub does the balancing."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Iterator
from ipaddress import IPv4Network
from typing import NoReturn

from .rest import FAILURES, Object, Rest

WATCH_SECONDS = 60


def _addresses(service: Object) -> list[str]:
    return [each["ip"] for each in service["status"]["loadBalancer"].get("ingress", ()) if "ip" in each]


def assignments(services: list[Object], pool: IPv4Network) -> Iterator[tuple[Object, str]]:
    """The Services that have no address, each with the one it gets. One whose wish cannot be met stays pending."""
    taken = {address for service in services for address in _addresses(service)}
    free = [str(address) for address in pool.hosts() if str(address) not in taken]
    pending = [
        service
        for service in services
        if service["spec"]["type"] == "LoadBalancer"
        and "loadBalancerClass" not in service["spec"]
        and not _addresses(service)
    ]
    for service in sorted(pending, key=lambda service: "loadBalancerIP" not in service["spec"]):
        address = service["spec"].get("loadBalancerIP") or next(iter(free), None)
        if address in free:
            free.remove(address)
            yield service, address


def serve(api: Rest, pool: IPv4Network) -> NoReturn:
    while True:
        try:
            listing = api.json("/api/v1/services")
            for service, address in assignments(listing["items"], pool):
                metadata = service["metadata"]
                api.json(
                    f"/api/v1/namespaces/{metadata['namespace']}/services/{metadata['name']}/status",
                    patch={"status": {"loadBalancer": {"ingress": [{"ip": address}]}}},
                )
            since = f"resourceVersion={listing['metadata']['resourceVersion']}&timeoutSeconds={WATCH_SECONDS}"
            with api.open(f"/api/v1/services?watch=true&{since}", seconds=WATCH_SECONDS + 5) as changes:
                changes.readline()
            time.sleep(0.05)
        except FAILURES as error:
            print(f"API server: {error!r}", flush=True)
            time.sleep(1)


if __name__ == "__main__":
    given = json.loads(sys.argv[1])
    serve(Rest(given), IPv4Network(given["pool"]))
