"""The addresses of the workload's host. Standard library only, so that the probe and the load find the same ones."""

from __future__ import annotations

import socket
from typing import Any, NamedTuple

_CONNECT_SECONDS = 2


class Address(NamedTuple):
    family: int
    socket_address: Any

    @property
    def ip(self) -> str:
        return str(self.socket_address[0])

    def connect(self, timeout: float | None = None) -> socket.socket:
        connection = socket.socket(self.family, socket.SOCK_STREAM)
        try:
            # Else a write that follows another, as after a TLS handshake, waits up to 40 ms for an acknowledgement.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if timeout:
                connection.settimeout(timeout)
            connection.connect(self.socket_address)
        except BaseException:
            connection.close()
            raise
        return connection


def look_up(host: str, port: int, family: int = socket.AF_UNSPEC) -> list[Address]:
    """All of one family: the one that is given, or the first in which an address accepts a connection.

    A name often has IPv6 addresses that this machine cannot reach, or on which nothing listens.
    """
    found = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)
    families: dict[int, list[Address]] = {}
    for its_family, _, _, _, socket_address in dict.fromkeys(found):
        families.setdefault(its_family, []).append(Address(its_family, socket_address))
    if len(families) > 1:
        for addresses in families.values():
            if any(map(_accepts, addresses)):
                return addresses
    return families.get(socket.AF_INET) or families[socket.AF_INET6]


def _accepts(address: Address) -> bool:
    try:
        address.connect(_CONNECT_SECONDS).close()
    except OSError:
        return False
    return True
