"""Sends one request exactly once. Locust's HTTP clients try again after a reset, which would hide it and add load."""

from __future__ import annotations

import itertools
import socket
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import gevent
from geventhttpclient import HTTPParseError

from ...model.request import Request
from .failures import NAME_NOT_FOUND, cause_of
from .locust_patches import read_response
from .tally import pod_of

_RESOLVE_SECONDS = 5


@dataclass(frozen=True)
class Outcome:
    failure: str | None = None
    size: int = 0
    pod: str | None = None


class Sender:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._bytes = request.encode()
        self._tls = request.tls()
        self._server_name = request.server_name
        self._idle: list[socket.socket] = []
        self._connections_made = itertools.count()
        self._addresses: Sequence[tuple[int, Any]] = []  # Each with its family.

    def resolve(self) -> None:
        """Look the host up. A load balancer's name can have several addresses, and they change.

        The first lookup chooses between IPv4 and IPv6, by which accepts a connection. Later ones keep that choice.
        """
        try:
            found = socket.getaddrinfo(*self._request.address, type=socket.SOCK_STREAM)
        except OSError:
            return  # The last known addresses are the best guess.
        families = [self._addresses[0][0]] if self._addresses else list(dict.fromkeys(each[0] for each in found))
        for family in families:
            addresses = [(family, address) for its_family, _, _, _, address in found if its_family == family]
            self._addresses = addresses or self._addresses
            if len(families) == 1 or _accepts(*self._addresses[0]):
                break

    def keep_resolving(self) -> None:
        while True:
            gevent.sleep(_RESOLVE_SECONDS)
            self.resolve()

    def send(self) -> Outcome:
        try:
            with gevent.Timeout(self._request.request_timeout, TimeoutError):
                while self._idle:
                    connection = self._idle.pop()
                    if _still_open(connection):
                        return self._exchange(connection)
                    connection.close()
                if not self._addresses:
                    return Outcome(NAME_NOT_FOUND)
                family, address = self._addresses[next(self._connections_made) % len(self._addresses)]
                return self._exchange(socket.socket(family, socket.SOCK_STREAM), connect_to=address)
        except (OSError, HTTPParseError) as error:
            return Outcome(cause_of(error))

    def _exchange(self, connection: socket.socket, connect_to: Any = None) -> Outcome:
        keep = False
        try:
            if connect_to:
                connection.connect(connect_to)
                if self._tls:
                    connection = self._tls.wrap_socket(connection, server_hostname=self._server_name)
            connection.sendall(self._bytes)
            response = read_response(connection)
            body = bytes(response.read())
            keep = self._request.keep_alive and not response.should_close()
        finally:
            if keep:
                self._idle.append(connection)
            else:
                connection.close()
        failure = f"HTTP {response.status_code}" if response.status_code >= 300 else None
        return Outcome(failure, len(body), pod_of(response.get("x-pod-name"), body))


def _accepts(family: int, address: Any) -> bool:
    try:
        with socket.socket(family, socket.SOCK_STREAM) as connection:
            connection.settimeout(2)
            return connection.connect_ex(address) == 0
    except OSError:
        return False


def _still_open(connection: socket.socket) -> bool:
    """An idle connection has nothing to read, unless the server has closed it."""
    connection.setblocking(False)
    try:
        connection.recv(1)
    except (BlockingIOError, ssl.SSLWantReadError):
        connection.setblocking(True)
        return True
    except OSError:
        pass
    return False
