"""A cluster's addresses, all from one /16 that the host does not route elsewhere."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network

from .._errors import HostError

# Several private ranges, because a VPN may claim any one of them whole.
_CANDIDATES = [
    *(IPv4Network(f"10.{second}.0.0/16") for second in range(213, 240)),
    *(IPv4Network(f"172.{second}.0.0/16") for second in range(30, 19, -1)),
    IPv4Network("198.19.0.0/16"),
    IPv4Network("198.18.0.0/16"),
]


def free_block(routes: Iterable[str]) -> IPv4Network:
    networks = [IPv4Network(route, strict=False) for route in routes if route != "default"]
    # Anything wider than a /8 is a default route in pieces, as VPNs set them.
    used = [network for network in networks if network.prefixlen >= 8]
    for block in _CANDIDATES:
        if not any(block.overlaps(network) for network in used):
            return block
    raise HostError("The host's routes leave no /16 free in 10.213-239, 172.20-30 or 198.18-19 for the local cluster.")


@dataclass(frozen=True)
class Addresses:
    block: IPv4Network

    @property
    def hub(self) -> IPv4Address:
        return self.block[1]

    @property
    def host(self) -> IPv4Address:
        return self.block[2]

    @property
    def balancers(self) -> IPv4Network:
        return self._subnet(1, 24)

    @property
    def uplink(self) -> IPv4Network:
        return self._subnet(2, 24)

    @property
    def uplink_resolver(self) -> IPv4Address:
        """Where slirp4netns relays to the host's resolver."""
        return self.uplink[3]

    @property
    def services(self) -> IPv4Network:
        return self._subnet(16, 20)

    def node(self, number: int) -> IPv4Address:
        return self.block[10 + number]

    def pods(self, number: int) -> IPv4Network:
        return self._subnet(100 + number, 24)

    def _subnet(self, third: int, length: int) -> IPv4Network:
        return IPv4Network((self.block[third * 256], length))
